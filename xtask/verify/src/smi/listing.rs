//! The output of `-L` and `nvlink -s`, which both put lines under `GPU index: ...`.

/// The text of either.
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a>(pub &'a str);

/// A MIG device's line of `-L`.
#[derive(Clone, Copy, Debug)]
pub struct ListedSlice<'a> {
    /// Such as `1g.10gb`.
    pub profile: &'a str,
    /// With its `MIG-`.
    pub uuid: &'a str,
}

impl<'a> Listing<'a> {
    /// The UUID of each GPU.
    pub fn uuids(self) -> Vec<&'a str> {
        self.0.lines().filter(|line| line.starts_with("GPU ")).filter_map(uuid).collect()
    }

    /// A GPU's MIG devices in `-L`.
    pub fn slices(self, gpu: usize) -> Vec<ListedSlice<'a>> {
        Vec::from_iter(self.under(gpu).filter_map(|line| {
            let profile = line.strip_prefix("MIG ")?.split(' ').next()?;
            Some(ListedSlice { profile, uuid: uuid(line)? })
        }))
    }

    /// How many NVLinks have a speed in `nvlink -s`. `None` if it does not say, as under MIG.
    pub fn active_links(self, gpu: usize) -> Option<usize> {
        let signs = ["Link ", "all links are inActive", "does not have or support"];
        let says = self.under(gpu).any(|line| signs.iter().any(|sign| line.contains(sign)));
        says.then(|| self.under(gpu).filter(|line| line.ends_with("GB/s")).count())
    }

    fn under(self, gpu: usize) -> impl Iterator<Item = &'a str> {
        let start = format!("GPU {gpu}:");
        let lines = self.0.lines().skip_while(move |line| !line.starts_with(&start));
        lines.skip(1).take_while(|line| !line.starts_with("GPU ")).map(str::trim)
    }
}

fn uuid(line: &str) -> Option<&str> {
    line.trim_end().rsplit_once("(UUID: ")?.1.strip_suffix(')')
}
