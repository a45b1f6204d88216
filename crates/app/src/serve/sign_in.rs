//! The flags of sign-in through an OpenID Connect provider, and the settings that they make.

use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools as _;
use scrubjay_core::{Role, TenantId};
use scrubjay_gateway::sign_in::{Mapping, Roles, Settings, Tenants, UserPrefix, is_confidential};
use url::Url;

use super::settings::{given, interval};
use crate::{connection::parse_url, input::invalid};

const REFRESH_EVERY: Duration = Duration::from_mins(5);

// These stay strings so that a blank variable counts as not set.
#[derive(clap::Args)]
#[command(next_help_heading = "Sign-in")]
pub(super) struct SignInArgs {
    /// Where clients reach this server, such as `https://memory.example.com`
    #[arg(long, env = "SCRUBJAY_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
    /// Also accept the access tokens of this OpenID Connect provider [default: none]
    #[arg(long, env = "SCRUBJAY_OIDC_ISSUER", value_name = "URL")]
    oidc_issuer: Option<String>,
    /// Audiences to accept besides this server's own URLs, apart by commas
    #[arg(long, env = "SCRUBJAY_OIDC_AUDIENCES", value_name = "NAMES")]
    oidc_audiences: Option<String>,
    /// The scopes that clients should ask for, apart by commas
    #[arg(long, env = "SCRUBJAY_OIDC_SCOPES", value_name = "NAMES")]
    oidc_scopes: Option<String>,
    /// The claim that names the user [default: sub]
    #[arg(long, env = "SCRUBJAY_OIDC_USER_CLAIM", value_name = "CLAIM")]
    oidc_user_claim: Option<String>,
    /// What these users' names begin with, or `none` [default: oidc.]
    #[arg(long, env = "SCRUBJAY_OIDC_USER_PREFIX", value_name = "TEXT")]
    oidc_user_prefix: Option<String>,
    /// Everyone's tenant; with a tenant claim, those that it may name, or `*` [default: default]
    #[arg(long, env = "SCRUBJAY_OIDC_TENANT", value_name = "NAMES")]
    oidc_tenant: Option<String>,
    /// The claim that names the tenant [default: none]
    #[arg(long, env = "SCRUBJAY_OIDC_TENANT_CLAIM", value_name = "CLAIM")]
    oidc_tenant_claim: Option<String>,
    /// Everyone's role [default: writer]; with a role claim, that of those whom it grants none
    #[arg(long, env = "SCRUBJAY_OIDC_ROLE", value_name = "ROLE")]
    oidc_role: Option<String>,
    /// The claim that lists a user's groups or roles [default: none]
    #[arg(long, env = "SCRUBJAY_OIDC_ROLE_CLAIM", value_name = "CLAIM")]
    oidc_role_claim: Option<String>,
    /// The roles that its values grant, such as `staff=writer,platform=admin`
    #[arg(long, env = "SCRUBJAY_OIDC_GRANTS", value_name = "VALUE=ROLE")]
    oidc_grants: Option<String>,
    /// The time between readings of the provider's keys [default: 5m]
    #[arg(long, env = "SCRUBJAY_OIDC_REFRESH_EVERY", value_name = "TIME")]
    oidc_refresh_every: Option<String>,
}

impl SignInArgs {
    pub(super) fn public_url(&self) -> Result<Option<Url>> {
        read("--public-url", &self.public_url, parse_url)
    }

    pub(super) fn settings(&self) -> Result<Option<Settings>> {
        let public_url = self.public_url()?;
        let Some(issuer) = read("--oidc-issuer", &self.oidc_issuer, str::parse)? else {
            return Ok(None);
        };
        let public_url = public_url
            .ok_or_else(|| invalid("--oidc-issuer needs --public-url (SCRUBJAY_PUBLIC_URL)"))?;
        ensure!(
            is_confidential(&public_url),
            invalid("--public-url: sign-in needs https, unless it is on loopback"),
        );
        let mapping = Mapping {
            user_claim: given(self.oidc_user_claim.as_deref()).unwrap_or("sub").to_owned(),
            user_prefix: self.user_prefix()?,
            tenants: self.tenants()?,
            roles: self.roles()?,
        };
        let refresh_every = read("--oidc-refresh-every", &self.oidc_refresh_every, interval)?;
        let scopes = listed(&self.oidc_scopes).flat_map(str::split_whitespace);
        Ok(Some(Settings {
            issuer,
            public_url,
            audiences: listed(&self.oidc_audiences).map_into().collect(),
            scopes: scopes.map_into().collect(),
            mapping,
            refresh_every: refresh_every.unwrap_or(REFRESH_EVERY),
        }))
    }

    fn user_prefix(&self) -> Result<UserPrefix> {
        match given(self.oidc_user_prefix.as_deref()).unwrap_or("oidc.") {
            text if text.eq_ignore_ascii_case("none") => Ok(UserPrefix::default()),
            text => text.parse().map_err(at("--oidc-user-prefix")),
        }
    }

    fn tenants(&self) -> Result<Tenants> {
        let names = listed(&self.oidc_tenant).collect_vec();
        let parse = |name: &&str| name.parse::<TenantId>().map_err(at("--oidc-tenant"));
        Ok(match (given(self.oidc_tenant_claim.as_deref()), names.as_slice()) {
            (None, []) => Tenants::Fixed(TenantId::default()),
            (None, [name]) if *name != "*" => Tenants::Fixed(parse(name)?),
            (None, _) => return Err(invalid("more than one tenant needs --oidc-tenant-claim")),
            (Some(_), []) => {
                return Err(invalid("--oidc-tenant-claim needs --oidc-tenant: names, or `*`"));
            }
            (Some(claim), ["*"]) => Tenants::Claimed { claim: claim.to_owned(), among: None },
            (Some(claim), names) => {
                let among = Some(names.iter().map(parse).try_collect()?);
                Tenants::Claimed { claim: claim.to_owned(), among }
            }
        })
    }

    fn roles(&self) -> Result<Roles> {
        let otherwise = read("--oidc-role", &self.oidc_role, role)?;
        let grants: Vec<_> =
            listed(&self.oidc_grants).map(grant).try_collect().map_err(at("--oidc-grants"))?;
        match (given(self.oidc_role_claim.as_deref()), grants.is_empty()) {
            (None, true) => Ok(Roles::Fixed(otherwise.unwrap_or_default())),
            (Some(claim), false) => Ok(Roles::Claimed { claim: claim.into(), grants, otherwise }),
            _ => Err(invalid("--oidc-role-claim and --oidc-grants need each other")),
        }
    }
}

fn read<Value, Cause: ToString>(
    flag: &str,
    text: &Option<String>,
    parse: impl Fn(&str) -> Result<Value, Cause>,
) -> Result<Option<Value>> {
    given(text.as_deref()).map(parse).transpose().map_err(at(flag))
}

fn at<Cause: ToString>(flag: &str) -> impl Fn(Cause) -> anyhow::Error {
    move |cause| invalid(format!("{flag}: {}", cause.to_string()))
}

fn listed(list: &Option<String>) -> impl Iterator<Item = &str> {
    list.iter().flat_map(|list| list.split(',')).filter_map(|entry| given(Some(entry)))
}

fn role(text: &str) -> Result<Role, String> {
    text.parse().map_err(|_| format!("{text:?} is not reader, writer or admin"))
}

fn grant(text: &str) -> Result<(String, Role), String> {
    let parts = text.rsplit_once('=').filter(|(value, _)| !value.is_empty());
    let (value, granted) = parts.ok_or_else(|| format!("{text:?} is not like staff=writer"))?;
    Ok((value.trim_end().to_owned(), role(granted.trim_start())?))
}
