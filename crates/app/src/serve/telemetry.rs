//! Logs, and the export of traces.

use std::{env, io::IsTerminal as _, time::Duration};

use anyhow::{Context as _, Result};
use opentelemetry::trace::TracerProvider as _;
use opentelemetry_otlp::{SpanExporter, WithTonicConfig as _};
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tonic::transport::ClientTlsConfig;
use tracing::{Level, Metadata};
use tracing_subscriber::{
    EnvFilter, Layer as _,
    filter::{FilterExt as _, filter_fn},
    layer::SubscriberExt as _,
    util::SubscriberInitExt as _,
};

use super::settings::{Args, LogFormat};
use crate::input::invalid;

const ENDPOINTS: [&str; 2] = ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"];
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Telemetry {
    traces: Option<SdkTracerProvider>,
}

impl Telemetry {
    pub(super) fn install(args: &Args, name: String) -> Result<Self> {
        let wanted =
            EnvFilter::try_new(&args.log).map_err(|error| invalid(format!("--log: {error}")))?;
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let log = match args.log_format {
            LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).boxed(),
            LogFormat::Json => log.json().flatten_event(true).boxed(),
        };
        let traces = exporter(name).context("cannot export traces")?;
        // One filter with no hint of its level would have every library offer all that it logs.
        let loggable = filter_fn(may_be_logged).with_max_level_hint(Level::TRACE);
        let our_spans = filter_fn(|metadata| metadata.is_span() && is_ours(metadata))
            .with_max_level_hint(Level::INFO);
        let spans = traces.as_ref().map(|provider| {
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("scrubjay"))
                .with_location(false)
                .with_threads(false)
                .with_filter(our_spans)
        });
        tracing_subscriber::registry()
            .with(log.with_filter(loggable.and(wanted)))
            .with(spans)
            .try_init()?;
        Ok(Self { traces })
    }

    /// Sends the spans that are still waiting.
    pub(super) async fn flush(self) {
        let Some(provider) = self.traces else { return };
        let flush =
            tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(FLUSH_TIMEOUT));
        if let Ok(Err(error)) = flush.await {
            tracing::warn!(%error, "some spans were not exported");
        }
    }
}

fn exporter(name: String) -> Result<Option<SdkTracerProvider>> {
    let given = |variable| env::var(variable).ok().filter(|value| !value.is_empty());
    let Some(endpoint) = ENDPOINTS.into_iter().find_map(given) else { return Ok(None) };
    let mut exporter = SpanExporter::builder().with_tonic();
    if endpoint.starts_with("https:") {
        exporter = exporter.with_tls_config(ClientTlsConfig::new().with_native_roots());
    }
    let resource =
        Resource::builder().with_service_name(given("OTEL_SERVICE_NAME").unwrap_or(name));
    let provider = SdkTracerProvider::builder().with_batch_exporter(exporter.build()?);
    Ok(Some(provider.with_resource(resource.build()).build()))
}

/// Libraries log whole requests, headers and texts below the level of a warning, and the MCP
/// library at any level, so no setting lets those through.
fn may_be_logged(metadata: &Metadata<'_>) -> bool {
    let is_warning = *metadata.level() <= Level::WARN && !metadata.target().starts_with("rmcp");
    metadata.is_event() && (is_ours(metadata) || is_warning)
}

fn is_ours(metadata: &Metadata<'_>) -> bool {
    metadata.target().starts_with("scrubjay")
}
