//! Reads a request's fields one by one. A query string, or a model, may give any of them as text.

use std::str::FromStr;

use scrubjay_core::{ProjectId, limits, text::preview};
use scrubjay_proto::v1::{Scope, Visibility};
use serde_json::{Map, Value};

use super::{
    fault::{Fault, Flaw, Result},
    value,
    vocabulary::{SCOPES, VISIBILITIES},
};

/// The longest list that anyone is given.
pub(super) const MOST_ITEMS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Place {
    Body,
    Query,
    Arguments,
}

/// The fields that are yet to be read.
pub(super) struct Input {
    pub(super) place: Place,
    fields: Map<String, Value>,
}

impl Input {
    pub(super) fn new(place: Place, mut fields: Map<String, Value>) -> Self {
        fields.retain(|_, value| !value.is_null());
        Self { place, fields }
    }

    pub(super) fn optional<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(Value) -> Result<T, Flaw>,
    ) -> Result<Option<T>> {
        self.fields.remove(name).map(read).transpose().map_err(|flaw| self.place.fault(name, flaw))
    }

    pub(super) fn required<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(Value) -> Result<T, Flaw>,
    ) -> Result<T> {
        self.optional(name, read)?.ok_or_else(|| self.place.missing(name))
    }

    pub(super) fn id<Id: FromStr<Err = scrubjay_core::Error>>(
        &mut self,
        name: &str,
    ) -> Result<Option<Id>> {
        self.optional(name, value::id)
    }

    pub(super) fn choice(&mut self, name: &str, words: &[&str]) -> Result<Option<String>> {
        self.optional(name, value::one_of(words))
    }

    pub(super) fn flag(&mut self, name: &str, default: bool) -> Result<bool> {
        Ok(self.optional(name, value::flag)?.unwrap_or(default))
    }

    /// Empty if there is none, as the native API has it.
    pub(super) fn project(&mut self) -> Result<String> {
        Ok(self.id::<ProjectId>("project_id")?.map(|id| id.to_string()).unwrap_or_default())
    }

    /// Any category may be looked for, since a native memory can have one of its own.
    pub(super) fn category_filter(&mut self) -> Result<Vec<String>> {
        Ok(Vec::from_iter(self.optional("category", value::text(limits::LABEL_CHARS))?))
    }

    pub(super) fn scope(&mut self) -> Result<Scope> {
        Ok(match self.choice("scope", SCOPES)?.as_deref() {
            Some("global") => Scope::Global,
            Some(_) => Scope::Project,
            None => Scope::Unspecified,
        })
    }

    pub(super) fn visibility(&mut self) -> Result<Visibility> {
        Ok(match self.choice("visibility", VISIBILITIES)?.as_deref() {
            Some("private") => Visibility::Private,
            Some(_) => Visibility::Shared,
            None => Visibility::Unspecified,
        })
    }

    /// The pools that `visibility` and `include_shared` leave to be read, if any.
    pub(super) fn pools(&mut self) -> Result<Option<Visibility>> {
        Ok(match (self.visibility()?, self.flag("include_shared", true)?) {
            (visibility, true) => Some(visibility),
            (Visibility::Shared, false) => None,
            (_, false) => Some(Visibility::Private),
        })
    }

    /// `most` binds the route alone: the tools state no bound.
    pub(super) fn limit(&mut self, default: usize, most: usize) -> Result<usize> {
        let most = if self.place == Place::Arguments { MOST_ITEMS } else { most };
        Ok(self.optional("limit", value::count(most))?.unwrap_or(default))
    }

    /// Refuses any field that has not been read. Otherwise such a field is ignored.
    pub(super) fn finish(self) -> Result<()> {
        self.fields.keys().next().map_or(Ok(()), |name| {
            let flaw = Flaw("extra_forbidden", "there is no such field".to_owned());
            Err(self.place.fault(&preview(name, 60), flaw))
        })
    }
}

impl Place {
    /// An empty name stands for the whole of the place.
    pub(super) fn fault(self, name: &str, flaw: Flaw) -> Fault {
        Fault::Field { place: self.into(), name: name.to_owned(), flaw }
    }

    pub(super) fn missing(self, name: &str) -> Fault {
        self.fault(name, Flaw("missing", "Field required".to_owned()))
    }
}
