//! The entities and facts that a writer states.

use scrubjay_core::{
    Result,
    graph::{Entity, Fact, Statements},
};

use super::{read_time, timestamp};
use crate::v1::{StatedEntity, StatedFact};

pub fn read_statements(entities: Vec<StatedEntity>, facts: Vec<StatedFact>) -> Result<Statements> {
    let entity = |StatedEntity { name, r#type, aliases }| Entity {
        aliases: aliases.iter().map(|alias| alias.trim().to_owned()).collect(),
        ..Entity::new(name.trim(), &r#type.trim().to_lowercase())
    };
    let fact = |StatedFact { subject, relation, object, valid_from, valid_to }| {
        Ok(Fact {
            valid_from: read_time("facts.valid_from", valid_from)?,
            valid_to: read_time("facts.valid_to", valid_to)?,
            ..Fact::new(subject.trim(), relation.trim(), object.trim())
        })
    };
    Ok(Statements {
        entities: entities.into_iter().map(entity).collect(),
        facts: facts.into_iter().map(fact).collect::<Result<_>>()?,
    })
}

impl From<Entity> for StatedEntity {
    fn from(Entity { name, r#type, aliases }: Entity) -> Self {
        Self { name, r#type, aliases }
    }
}

impl From<Fact> for StatedFact {
    fn from(Fact { subject, relation, object, valid_from, valid_to }: Fact) -> Self {
        let (valid_from, valid_to) = (valid_from.map(timestamp), valid_to.map(timestamp));
        Self { subject, relation, object, valid_from, valid_to }
    }
}
