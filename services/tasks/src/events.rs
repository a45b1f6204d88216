//! A task's log.

use scrubjay_core::{
    Error, Principal, Result,
    page::Page,
    task::{Task, TaskEvent},
};
use scrubjay_proto::v1::{
    self, AppendTaskEventRequest, ListTaskEventsRequest, ListTaskEventsResponse,
};
use serde_json::Value;
use uuid::Uuid;

use crate::{
    Board,
    change::{Change, find},
    input, wire,
};

impl Board {
    pub(crate) async fn append(
        &self,
        caller: Principal,
        request: AppendTaskEventRequest,
    ) -> Result<v1::TaskEvent> {
        let event_type =
            input::required("event_type", input::label("event_type", &request.event_type)?)?;
        let (actor, payload) =
            (input::actor(&request.actor, &caller.user)?, read_payload(request.payload)?);
        let mut change = self.begin(caller).await?;
        let task = change.task(&request.id, None).await?;
        let event = change.log(&task, &event_type, &actor, payload).await?;
        change.commit(wire::event(&task.id, event)).await
    }

    pub(crate) async fn events(
        &self,
        caller: Principal,
        request: ListTaskEventsRequest,
    ) -> Result<ListTaskEventsResponse> {
        let id = request.id.parse()?;
        let page = Page::<usize>::new(request.page_size, &request.page_token, &("events", &id))?;
        let mut reader = self.store.read(&caller.tenant).await?;
        find(&mut reader, &caller, &id).await?;
        let mut events = reader.task_events(&id, page.after, page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut events, |&(position, _)| position, |(_, event)| event.payload.len())?;
        let events = events.into_iter().map(|(_, event)| wire::event(&id, event)).collect();
        Ok(ListTaskEventsResponse { events, next_page_token })
    }
}

impl Change {
    pub(crate) async fn log(
        &mut self,
        task: &Task,
        event_type: &str,
        actor: &str,
        payload: String,
    ) -> Result<TaskEvent> {
        let event = TaskEvent {
            id: Uuid::now_v7().to_string(),
            event_type: event_type.to_owned(),
            actor: actor.to_owned(),
            user: self.caller.user.clone(),
            payload,
            created_at: self.now,
        };
        self.writer.append_task_events(&task.id, std::slice::from_ref(&event)).await?;
        Ok(event)
    }
}

fn read_payload(given: String) -> Result<String> {
    if given.trim().is_empty() {
        return Ok("{}".to_owned());
    }
    let payload = input::text("payload", given)?;
    match serde_json::from_str(&payload) {
        Ok(Value::Object(_)) => Ok(payload),
        Ok(_) => Err(Error::invalid("the payload must be a JSON object")),
        Err(error) => Err(Error::invalid(format!("the payload is not JSON: {error}"))),
    }
}
