//! Activity: raw events, and the memories that are drawn from them.

mod enrich;
mod events;
mod meetings;
mod memories;
mod model;
mod record;
mod settings;

use std::{sync::Arc, time::Duration};

use scrubjay_core::{
    activity::{DenyRules, Scene},
    limits,
};
use scrubjay_proto::v1::{self, activity_service_server::ActivityServiceServer};
use scrubjay_runtime::{Tasks, Worker, rpcs};
use tokio::sync::Semaphore;
use tonic::service::Routes;

use crate::Ingest;

/// A decoded screenshot can take 300 MB.
const DECODED_AT_ONCE: usize = 2;
/// Past this many, an event is read without its screenshot.
const SHOWN_AT_ONCE: usize = 8;

/// What the operator has set.
pub struct ActivityPolicy {
    pub rules: DenyRules,
    /// An image cannot be redacted, so this is off unless asked for.
    pub model_reads_screenshots: bool,
    /// A screenshot repeats the last one if no more bits of their hashes differ than this,
    pub duplicate_bits: u32,
    /// and no more time has passed than this.
    pub duplicate_within: Duration,
}

#[derive(Clone)]
struct Activity {
    ingest: Ingest,
    policy: Arc<ActivityPolicy>,
    decoding: Arc<Semaphore>,
    showing: Arc<Semaphore>,
    tasks: Tasks,
}

pub(crate) fn start(
    routes: Routes,
    ingest: Ingest,
    policy: ActivityPolicy,
    worker: Worker,
    tasks: &Tasks,
) -> Routes {
    let [decoding, showing] =
        [DECODED_AT_ONCE, SHOWN_AT_ONCE].map(|permits| Arc::new(Semaphore::new(permits)));
    let activity =
        Activity { ingest, policy: Arc::new(policy), decoding, showing, tasks: tasks.clone() };
    enrich::start_workers(&activity, &worker);
    routes.add_service(
        ActivityServiceServer::new(activity).max_decoding_message_size(limits::REQUEST_BYTES),
    )
}

rpcs! {
    impl v1::activity_service_server::ActivityService for Activity {
        record_event(RecordEventRequest) -> RecordEventResponse = record;
        list_events(ListEventsRequest) -> ListEventsResponse = list;
        prune_events(PruneEventsRequest) -> PruneEventsResponse = prune;
        get_activity_settings(GetActivitySettingsRequest) -> ActivitySettings = settings;
        update_activity_settings(UpdateActivitySettingsRequest) -> ActivitySettings = change_settings;
    }
}

/// The text of a change of focus only describes its window.
fn typing(scene: &Scene) -> &str {
    if scene.r#type == "window_focus" { "" } else { scene.text.trim() }
}
