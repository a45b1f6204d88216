//! Settling what a user who has left had shared. The admin is shown none of it.

use scrubjay_core::{Body, Error, ErrorKind, Memory, Principal, ProjectId, Result, Role, UserId};
use scrubjay_proto::{
    convert::read_optional,
    v1::{HandOverRequest, HandOverResponse},
};
use scrubjay_store::{Durability, knowledge::Base};

use crate::{Ingest, changes::Changes, knowledge::filing};

/// Many go in several transactions, so that other writers get their turn.
const MEMORIES_PER_TRANSACTION: usize = 100;

struct Estate {
    leaver: UserId,
    /// Nobody, to archive.
    heir: Option<UserId>,
    project: Option<ProjectId>,
}

impl Ingest {
    /// The bases go last, so a call that is cut short can be made again.
    pub(super) async fn settle_estate(
        &self,
        caller: Principal,
        request: HandOverRequest,
    ) -> Result<HandOverResponse> {
        caller.require(Role::Admin)?;
        let estate = Estate {
            leaver: request.name.parse()?,
            heir: read_optional("to", &request.to)?,
            project: read_optional("project", &request.project)?,
        };
        if estate.heir.is_some() == request.archive {
            return Err(Error::invalid("give either `to` or `archive`"));
        }
        let (mut reply, mut after) = (HandOverResponse::default(), None);
        loop {
            let mut changes =
                Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
            let bases = changes.open_estate(&estate).await?;
            let (leaver, project) = (&estate.leaver, estate.project.as_ref());
            let memories = changes
                .writer
                .memories_shared_by(leaver, project, after, MEMORIES_PER_TRANSACTION, changes.now)
                .await?;
            let is_last = memories.len() < MEMORIES_PER_TRANSACTION;
            after = memories.last().map(|memory| memory.id);
            for memory in memories {
                reply.memories += i32::from(changes.pass_on(memory, &estate, &bases).await?);
            }
            if is_last && let Some(heir) = &estate.heir {
                for base in bases {
                    changes.writer.save_base(&Base { owner: heir.clone(), ..base }).await?;
                    reply.knowledge_bases += 1;
                }
            }
            self.relay.commit(changes.writer).await?;
            if is_last {
                return Ok(reply);
            }
        }
    }
}

impl Changes {
    /// Checks that it can be settled, and returns its bases with their crawls ended.
    async fn open_estate(
        &mut self,
        Estate { leaver, heir, project }: &Estate,
    ) -> Result<Vec<Base>> {
        let conflict =
            |reason, message| Err(Error::new(ErrorKind::Conflict, message).because(reason));
        if !self.writer.account(leaver).await?.suspended {
            return conflict("not_suspended", format!("{leaver} has not left: suspend them first"));
        }
        self.writer.touch("user", [leaver]);
        self.writer.touch("to", heir);
        let mut bases = self.writer.bases_shared_by(leaver, project.as_ref()).await?;
        for base in &mut bases {
            self.end_crawl(base).await?;
        }
        let Some(heir) = heir else { return Ok(bases) };
        if self.writer.account(heir).await?.suspended {
            return conflict("suspended", format!("{heir} is suspended"));
        }
        for base in &bases {
            if self.writer.owns_base_named(heir, &base.name).await? {
                let message = format!("{heir} and {leaver} each have a knowledge base of one name");
                return conflict("name_taken", message);
            }
        }
        Ok(bases)
    }

    /// Returns whether that changed it.
    async fn pass_on(
        &mut self,
        mut memory: Memory,
        estate: &Estate,
        bases: &[Base],
    ) -> Result<bool> {
        let (mut body, retention): (Body, _) = (memory.body.clone(), memory.retention);
        match &estate.heir {
            None if body.archived => return Ok(false),
            None => body.archived = true,
            Some(heir) => {
                self.writer.change_owner(&memory, heir).await?;
                memory.owner = heir.clone();
                // It could be mistaken for one of the heir's own imports.
                body.source.former_id.clear();
                // A document's thread is named for its owner, and learning it again must find it.
                if let Some(base) =
                    bases.iter().find(|base| base.name == body.facets.knowledge_base)
                {
                    body.thread = filing::thread(
                        &Base { owner: heir.clone(), ..base.clone() },
                        &body.source.uri,
                    );
                    memory.body.thread.clone_from(&body.thread);
                }
            }
        }
        self.save_version(memory, body, retention).await.map(|()| true)
    }
}
