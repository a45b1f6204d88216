//! What a token says, and who that makes its holder.

use jiff::Timestamp;
use scrubjay_core::{Error, ErrorKind, Principal, Result, Role, TenantId, UserId, text::preview};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{UserPrefix, refuse};

/// How far the provider's clock may be from ours.
const LEEWAY_SECONDS: f64 = 30.0;

/// Which claims give the user, the tenant and the role.
pub struct Mapping {
    pub user_claim: String,
    pub user_prefix: UserPrefix,
    pub tenants: Tenants,
    pub roles: Roles,
}

pub enum Tenants {
    /// Everyone's, whatever a token says.
    Fixed(TenantId),
    /// The one that a claim names, which must be `among` these if they are given.
    Claimed { claim: String, among: Option<Vec<TenantId>> },
}

pub enum Roles {
    Fixed(Role),
    /// The highest that a claim's values are granted, else `otherwise`, else none at all.
    Claimed {
        claim: String,
        grants: Vec<(String, Role)>,
        otherwise: Option<Role>,
    },
}

impl Mapping {
    pub(super) fn principal(&self, claims: &Claims) -> Result<Principal> {
        let (user, tenant, role) = (self.user(claims)?, self.tenant(claims)?, self.role(claims)?);
        Ok(Principal { role, ..Principal::on_behalf_of(&tenant, &user) })
    }

    fn user(&self, claims: &Claims) -> Result<UserId> {
        let subject = claims.required(&self.user_claim)?;
        // Many providers let people type in any address, someone else's included.
        let is_verified = |flag: &Value| *flag == true || flag == "true";
        if self.user_claim == "email" && !claims.get("email_verified").is_some_and(is_verified) {
            return Err(refuse("its `email_verified` is not true"));
        }
        self.user_prefix.name(subject)
    }

    fn tenant(&self, claims: &Claims) -> Result<TenantId> {
        let (claim, among) = match &self.tenants {
            Tenants::Fixed(tenant) => return Ok(tenant.clone()),
            Tenants::Claimed { claim, among } => (claim, among),
        };
        let name = claims.required(claim)?;
        let is_served = |tenant: &TenantId| among.as_ref().is_none_or(|all| all.contains(tenant));
        name.parse().ok().filter(is_served).ok_or_else(|| {
            let message = format!("the token's tenant {:?} is not served here", preview(name, 60));
            Error::new(ErrorKind::PermissionDenied, message).because("tenant_not_allowed")
        })
    }

    fn role(&self, claims: &Claims) -> Result<Role> {
        let (claim, grants, otherwise) = match &self.roles {
            Roles::Fixed(role) => return Ok(*role),
            Roles::Claimed { claim, grants, otherwise } => (claim, grants, *otherwise),
        };
        let held = claims.texts(claim);
        let granted = grants.iter().filter(|(value, _)| held.contains(&value.as_str()));
        granted.map(|&(_, role)| role).max().or(otherwise).ok_or_else(|| {
            let message = format!("nothing in the token's `{claim}` grants a role here");
            Error::new(ErrorKind::PermissionDenied, message).because("role_required")
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Claims(Map<String, Value>);

impl Claims {
    /// A name is first taken whole, since it may be a URL, and then as a path such as `realm.roles`.
    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).or_else(|| {
            let mut steps = name.split('.');
            let root = self.0.get(steps.next()?)?;
            steps.try_fold(root, |value, step| value.get(step))
        })
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The values of a claim that may hold one or several.
    pub(super) fn texts(&self, name: &str) -> Vec<&str> {
        match self.get(name) {
            Some(Value::Array(values)) => values.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(scopes)) if matches!(name, "scope" | "scp") => {
                scopes.split(' ').collect()
            }
            Some(Value::String(value)) => vec![value],
            _ => Vec::new(),
        }
    }

    pub(super) fn check_lifetime(&self, now: Timestamp) -> Result<()> {
        let now = now.as_duration().as_secs_f64();
        let expiry = self.seconds("exp")?.ok_or_else(|| refuse("it has no `exp`"))?;
        if expiry + LEEWAY_SECONDS <= now {
            let error = Error::new(ErrorKind::Unauthenticated, "the token has expired");
            return Err(error.because("token_expired"));
        }
        if self.seconds("nbf")?.is_some_and(|start| start - LEEWAY_SECONDS > now) {
            return Err(refuse("its `nbf` is yet to come"));
        }
        Ok(())
    }

    fn required(&self, name: &str) -> Result<&str> {
        let text = self.text(name).filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| refuse(format_args!("it has no text in `{name}`")))
    }

    fn seconds(&self, name: &str) -> Result<Option<f64>> {
        let malformed = || refuse(format_args!("`{name}` is not a number"));
        self.get(name).map(|value| value.as_f64().ok_or_else(malformed)).transpose()
    }
}
