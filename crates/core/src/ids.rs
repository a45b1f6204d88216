//! Identifiers, parsed once at the edge.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Digest, Error, Result, limits, text::preview};

macro_rules! id {
    ($type:ident, $noun:literal) => {
        /// A UUIDv7, so ids sort by time of creation.
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $type(pub Uuid);

        impl $type {
            pub fn generate() -> Self {
                Self(Uuid::now_v7())
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                parse_id(text, $noun).map(Self)
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id!(MemoryId, "memory");
id!(EventId, "event");
id!(JobId, "job");
id!(RunId, "run");

fn parse_id(text: &str, noun: &str) -> Result<Uuid> {
    Uuid::try_parse(text.trim()).map_err(|_| {
        Error::invalid(format!("{:?} is not a {noun} id (a UUID)", preview(text, 60)))
            .because("invalid_id")
    })
}

macro_rules! name {
    ($(#[$doc:meta])* $type:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $type(Arc<str>);

        impl $type {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                check_name(text, $noun).map(|()| Self(text.into()))
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.0)
            }
        }
    };
}

name!(
    /// An organisation. Nothing is ever visible across tenants.
    TenantId,
    "tenant"
);
name!(
    /// A user within a tenant.
    UserId,
    "user"
);
name!(
    /// A project within a tenant.
    ProjectId,
    "project"
);

name!(
    /// Names a token without giving it away.
    TokenId,
    "token"
);

const LINK_PREFIX: &str = "link-";

impl TokenId {
    /// For a token that the server issues, and keeps a record of.
    pub fn generate() -> Self {
        Self(Uuid::now_v7().to_string().into())
    }

    /// For any other token. It stands for the claims, since one set of them may have many signatures.
    pub fn of(token: &str) -> Self {
        let claims = token.rsplit_once('.').map_or(token, |(claims, _)| claims);
        Self(Digest::of([claims]).to_string().into())
    }

    /// For the token in a one-time link, which is good only for asking for one other.
    pub fn for_link() -> Self {
        Self(format!("{LINK_PREFIX}{}", Self::generate()).into())
    }

    /// If this is a link's, the id of the token that it is exchanged for.
    pub fn behind_link(&self) -> Option<Self> {
        self.0.strip_prefix(LINK_PREFIX).map(|id| Self(id.into()))
    }

    pub fn is_link(&self) -> bool {
        self.0.starts_with(LINK_PREFIX)
    }

    pub fn is_issued(&self) -> bool {
        !self.is_derived() && !self.is_link()
    }

    /// Whether it has the form that [`Self::of`] gives.
    pub fn is_derived(&self) -> bool {
        self.0.parse::<Digest>().is_ok_and(|digest| digest.to_string() == *self.0)
    }
}

impl Default for TenantId {
    fn default() -> Self {
        Self("default".into())
    }
}

impl UserId {
    /// Who the caller is on a laptop, where nobody signs in.
    pub fn local() -> Self {
        Self("local".into())
    }
}

fn check_name(text: &str, noun: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if (1..=limits::NAME_CHARS).contains(&text.len()) && text.bytes().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{:?} is not a {noun} name: use 1 to {} letters, digits, `_`, `.` and `-`",
        preview(text, 60),
        limits::NAME_CHARS,
    ))
    .because("invalid_name"))
}
