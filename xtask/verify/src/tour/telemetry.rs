//! Fields, samples, processes, accounting, video, activity and events.

use std::thread;
use std::time::{Duration, UNIX_EPOCH};

use devquery::ProcessKind;
use devquery::nvml::{
    Device, EncoderCodec, Engine, EventKind, FieldRequest, GpmMetricId, NvlinkErrorKind,
    OperationalFilter, OperationalLogLevel, OperationalSeverity, SampleKind, SystemEventKind, sys,
};

use super::Tour;
use crate::visit;

/// Visits each getter of this topic.
pub fn getters(tour: &mut Tour<'_>, gpu: &Device) {
    fields(tour, gpu);
    utilization(tour, gpu);
    processes(tour, gpu);
    video(tour, gpu);
    activity(tour, gpu);
    events(tour, gpu);
}

fn fields(tour: &mut Tour<'_>, gpu: &Device) {
    let temperature = FieldRequest::new(sys::NVML_FI_DEV_MEMORY_TEMP);
    let margin = FieldRequest::new(sys::NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT);
    let sent = FieldRequest::new(sys::NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX);
    visit!(tour, gpu.field_value(temperature));
    visit!(tour, gpu.field_values(&[margin, sent.with_scope(1), sent.of_all_links()]));
    visit!(tour, gpu.nvlink_active_links());
    visit!(tour, gpu.nvlink_errors(NvlinkErrorKind::Recovery));
    visit!(tour, gpu.nvlink_link_errors(1, NvlinkErrorKind::DataEcc));
    visit!(tour, gpu.nvlink_sent_bytes());
    visit!(tour, gpu.nvlink_received_bytes());
}

fn utilization(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.utilization());
    visit!(tour, gpu.engine_utilization_percent(Engine::Encoder));
    for engine in [Engine::Encoder, Engine::Decoder, Engine::Jpeg, Engine::Ofa] {
        visit!(tour, gpu.engine_utilization(engine));
    }
    visit!(tour, gpu.samples(SampleKind::MemoryPercent, UNIX_EPOCH + Duration::from_secs(7)));
}

fn processes(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.processes());
    visit!(tour, gpu.compute_processes());
    visit!(tour, gpu.graphics_processes());
    visit!(tour, gpu.mps_processes());
    visit!(tour, gpu.process_entries(ProcessKind::Compute));
    visit!(tour, gpu.process_details(Some(ProcessKind::Graphics)));
    visit!(tour, gpu.process_utilization(UNIX_EPOCH + Duration::from_secs(7)));
    visit!(tour, gpu.process_utilization_samples(UNIX_EPOCH + Duration::from_secs(7)));

    visit!(tour, gpu.accounting_mode());
    visit!(tour, gpu.accounting_buffer_size());
    let pids = visit!(tour, gpu.accounting_pids()).unwrap_or_default();
    if let Some(&pid) = pids.first() {
        visit!(tour, gpu.accounting_stats(pid));
    }
}

fn video(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.encoder_capacity_percent(EncoderCodec::Hevc));
    visit!(tour, gpu.encoder_stats());
    visit!(tour, gpu.encoder_sessions());
    visit!(tour, gpu.fbc_stats());
    visit!(tour, gpu.fbc_sessions());
}

fn activity(tour: &mut Tour<'_>, gpu: &Device) {
    visit!(tour, gpu.supports_gpm());
    visit!(tour, gpu.gpm_streaming_enabled());
    if let Some(mut monitor) = visit!(tour, gpu.activity_monitor()) {
        visit!(tour, monitor.read());
    }
    if let Some(earlier) = visit!(tour, gpu.gpm_sample())
        && let Some(mut later) = visit!(tour, gpu.gpm_sample())
    {
        thread::sleep(Duration::from_millis(102));
        visit!(tour, later.retake());
        let ids = [GpmMetricId::FP32_PERCENT, GpmMetricId::PCIE_TX_MIB_PER_SECOND];
        visit!(tour, later.metrics_since(&earlier, &ids));
    }
    if let Some((_, Ok(slice))) = gpu.mig_devices().ok().into_iter().flatten().next()
        && let Ok(id) = slice.gpu_instance_id()
    {
        visit!(tour, gpu.gpm_instance_sample(id));
    }
}

fn events(tour: &mut Tour<'_>, gpu: &Device) {
    let (nvml, gpus) = (gpu.nvml(), std::slice::from_ref(gpu));
    visit!(tour, gpu.supported_events());
    if let Some(mut events) = visit!(tour, nvml.events(gpus, EventKind::ALL)) {
        visit!(tour, events.wait(Duration::ZERO));
    }
    if let Some(mut events) = visit!(tour, nvml.detailed_events()) {
        let filter = OperationalFilter {
            min_log_level: Some(OperationalLogLevel::Warning),
            min_severity: Some(OperationalSeverity::Corrected),
        };
        visit!(tour, events.register(gpu, &[EventKind::Xid]));
        visit!(tour, events.register_operational(gpu, filter));
        if visit!(tour, events.wait(Duration::ZERO)).flatten().is_some() {
            visit!(tour, events.contexts());
        }
    }
    if let Some(mut events) = visit!(tour, nvml.system_events(SystemEventKind::ALL)) {
        visit!(tour, events.wait(Duration::ZERO));
    }
}
