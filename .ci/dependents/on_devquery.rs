//! A user's program on the packaged `devquery`: it prints the name of each GPU.

fn main() {
    for gpu in devquery::Query::new().run().gpus {
        println!("{}", gpu.name);
    }
}
