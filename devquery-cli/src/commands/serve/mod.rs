//! `devquery serve`: one thread talks to every client, and another samples.

mod connection;
mod exposition;
mod sampler;
mod server;

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use devquery::Metric;

use crate::args::Global;
use crate::exit::{Failure, Outcome};
use crate::monitor::MetricList;
use crate::output;
use sampler::Sampler;
use server::Server;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address and port to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:9835", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    metrics: MetricList,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let hint = "give an address and a port, such as 127.0.0.1:9835 or [::]:9835";
    let mut found = text.to_socket_addrs().map_err(|error| format!("{error}; {hint}"))?;
    found.next().ok_or_else(|| hint.to_owned())
}

pub(crate) fn run(global: &Global, args: &Args) -> Outcome {
    let failed = |error| Failure::Serve(args.listen, error);
    let (server, waker) = Server::bind(args.listen).map_err(failed)?;
    let address = server.address().map_err(failed)?;

    let metrics = args.metrics.or(Metric::ALL);
    let ((ask, requests), (answer, pages)) = (mpsc::channel(), mpsc::channel());
    let sample_on_request = move || {
        output::note(format_args!("serving http://{address}/metrics"));
        let Ok(mut sampler) = Sampler::start(global, &metrics) else { return };
        for () in requests {
            if answer.send(sampler.page()).is_err() || waker.wake().is_err() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, sample_on_request).map_err(|error| {
            failed(io::Error::other(format!("cannot start a thread to sample in: {error}")))
        })?;
        let Err(error) = server.run(ask, pages, patience(global));
        Err(failed(error))
    })
}

/// How long scrapes wait for a sample: long enough for one GPU to time out, and by default less than
/// the 10 s after which Prometheus gives up.
fn patience(global: &Global) -> Duration {
    let one_timeout = global.timeout.unwrap_or(Duration::from_secs(5));
    (one_timeout + Duration::from_secs(3)).min(Duration::from_secs(30))
}
