//! Shows a GPU's MIG profiles, or divides it into slices of the profiles that are named.
//!
//! ```sh
//! partition                                        # shows GPU 0, and changes nothing
//! sudo partition --gpu 1 3g.40gb 2g.20gb 1g.10gb   # makes all three slices, or none
//! ```
//!
//! It switches MIG on if it is off, and leaves the instances that the GPU already has.

use std::error::Error;
use std::process::ExitCode;

use devquery::NvmlIndex;
use devquery::nvml::{Device, GpuInstanceProfile, MigActivation, Nvml, OwnedGpuInstance};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("partition: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result {
    let arguments =
        Vec::from_iter(std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()));
    let (index, names) = match &arguments[..] {
        [flag, index, names @ ..] if flag == "--gpu" => {
            (index.parse().map_err(|_| format!("{index:?} is not the index of a GPU"))?, names)
        }
        names => (0, names),
    };
    if names.iter().any(|name| name.starts_with('-')) {
        return Err("usage: partition [--gpu INDEX] [PROFILE]...".into());
    }
    let gpu = Nvml::init()?.device(NvmlIndex(index))?;
    if names.is_empty() {
        show_profiles(&gpu)?
    } else {
        partition(&gpu, names)?
    }
    for (_, slice) in gpu.mig_devices()? {
        let slice = slice?;
        println!("slice {} {}", slice.mig_profile()?, slice.uuid()?);
    }
    Ok(())
}

fn show_profiles(gpu: &Device) -> Result {
    println!("MIG is {}", if gpu.mig_mode()?.current { "on" } else { "off" });
    println!("{:>3}  {:<12} {:>6} {:>4}  room", "id", "name", "MiB", "SMs");
    for profile in gpu.gpu_instance_profiles()? {
        // Only root is told how many more would fit, and only while MIG is on.
        let room = gpu.gpu_instance_capacity(profile.id).map_or("?".into(), |it| it.to_string());
        let GpuInstanceProfile { id, name, memory_bytes, multiprocessors, max_instances, .. } =
            profile;
        let (name, mebibytes) = (name.as_deref().unwrap_or("?"), memory_bytes >> 20);
        println!(
            "{id:>3}  {name:<12} {mebibytes:>6} {multiprocessors:>4}  {room} of {max_instances}"
        );
    }
    Ok(())
}

pub(crate) fn partition(gpu: &Device, names: &[String]) -> Result {
    let before = gpu.mig_mode()?;
    if before.current {
        return create_all(gpu, names);
    }
    // Profiles may have no names until MIG is on, so a mistake can only be found afterwards.
    let outcome = switch(gpu, true).and_then(|()| create_all(gpu, names));
    // A switch that someone else had asked for is not ours to take back.
    if let Err(error) = &outcome
        && !before.pending
        && gpu.mig_mode()?.pending
        && let Err(another) = switch(gpu, false)
    {
        return Err(format!("{error}; and then {another}").into());
    }
    outcome
}

fn switch(gpu: &Device, enabled: bool) -> Result {
    match gpu.control().set_mig_mode(enabled)? {
        MigActivation::Active => Ok(()),
        MigActivation::Pending(why) => Err(format!("the MIG mode cannot change now: {why}").into()),
    }
}

fn create_all(gpu: &Device, names: &[String]) -> Result {
    let offered = gpu.gpu_instance_profiles()?;
    let mut wanted = Vec::new();
    for name in names {
        let is_named =
            |it: &&GpuInstanceProfile| it.name.as_ref() == Some(name) || it.id.to_string() == *name;
        let Some(profile) = offered.iter().find(is_named) else {
            let has_names = offered.iter().any(|it| it.name.is_some());
            let hint = if has_names { "" } else { "; this driver knows profiles only by id" };
            return Err(format!("the GPU has no profile {name:?}{hint}").into());
        };
        wanted.push((name, profile));
    }
    // Small instances could take the only places of large ones.
    wanted.sort_by_key(|(_, profile)| std::cmp::Reverse((profile.slices, profile.memory_bytes)));

    // On an early return, the owners destroy what has been made so far.
    let mut created = Vec::new();
    for (name, profile) in wanted {
        created
            .push(create(gpu, profile).map_err(|error| format!("cannot create {name}: {error}"))?);
    }
    for instance in created {
        instance.keep();
    }
    Ok(())
}

/// A GPU instance with one compute instance that fills it.
fn create(gpu: &Device, profile: &GpuInstanceProfile) -> Result<OwnedGpuInstance> {
    let instance = gpu.control().create_gpu_instance(profile.id)?;
    let parts = instance.compute_instance_profiles()?;
    let whole = parts.iter().max_by_key(|part| part.multiprocessors).ok_or("it offers no slice")?;
    instance.control().create_compute_instance(whole.id)?.keep();
    Ok(instance)
}
