//! What this process runs and what it needs for that, settled before anything is started.

use anyhow::{Result, ensure};
use clap::ValueEnum as _;
use itertools::Itertools as _;
use scrubjay_core::token::Signer;

use super::{
    listeners::Listener,
    settings::{Args, BackEnds, Role},
};
use crate::{
    input::invalid,
    secrets::{configured_secret, random_secret, secret_in},
};

const INTERNAL_KEY: &str = "SCRUBJAY_INTERNAL_KEY";
/// During a rotation these are accepted too.
const OTHER_INTERNAL_KEY: &str = "SCRUBJAY_OTHER_INTERNAL_KEY";
pub(super) const OTHER_SECRET: &str = "SCRUBJAY_OTHER_SECRET";

pub(super) struct Layout {
    roles: Vec<Role>,
    pub(super) internal_key: Signer,
    /// Whether other processes hold the key too, and so may call this one's services.
    pub(super) takes_internal_calls: bool,
    pub(super) needs_folder: bool,
    /// The profiles' listeners, which only a gateway has.
    pub(super) listeners: Vec<Listener>,
}

impl Layout {
    pub(super) fn of(args: &Args) -> Result<Self> {
        let all = Role::value_variants().iter().copied();
        let roles = all.filter(|role| args.roles.is_empty() || args.roles.contains(role)).collect();
        let (shared_key, secret) = (secret_in(INTERNAL_KEY)?, configured_secret()?);
        let (other_key, other_secret) = (secret_in(OTHER_INTERNAL_KEY)?, secret_in(OTHER_SECRET)?);
        let is_secret =
            |key: &Option<String>| key.is_some() && [&secret, &other_secret].contains(&key);
        ensure!(
            !is_secret(&shared_key) && !is_secret(&other_key),
            invalid(format!("{INTERNAL_KEY} must differ from SCRUBJAY_SECRET")),
        );
        let mut layout = Self {
            roles,
            takes_internal_calls: shared_key.is_some(),
            internal_key: Signer::new(&shared_key.map_or_else(random_secret, Ok)?)?
                .also_accepting(other_key.as_deref())?,
            needs_folder: false,
            listeners: Vec::new(),
        };
        if layout.runs(Role::Gateway) {
            layout.listeners = Listener::all(args)?;
            ensure!(
                args.sign_in.settings()?.is_none() || !args.no_auth,
                invalid("--no-auth lets everyone in, so it cannot go with --oidc-issuer"),
            );
        }
        if args.no_auth {
            layout.check_loopback(args)?;
        }
        let BackEnds { database_url, index_url, .. } = &args.back_ends;
        let lacks_secret = layout.runs(Role::Gateway) && !args.no_auth && secret.is_none();
        layout.needs_folder = lacks_secret
            || (layout.needs_database() && database_url.is_none())
            || (layout.runs(Role::Search) && index_url.is_none());
        check_schemes(&args.back_ends)?;
        if layout.is_split() {
            layout.check_split(args, lacks_secret)?;
        }
        Ok(layout)
    }

    pub(super) fn runs(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    pub(super) fn needs_database(&self) -> bool {
        self.roles != [Role::Gateway]
    }

    pub(super) fn needs_bus(&self) -> bool {
        [Role::Ingest, Role::Search, Role::Graph].into_iter().any(|role| self.runs(role))
    }

    /// Whether a role here calls `callee`.
    pub(super) fn calls(&self, callee: Role) -> bool {
        self.roles.iter().any(|caller| match caller {
            Role::Gateway => callee != Role::Gateway,
            Role::Consolidator | Role::Graph => matches!(callee, Role::Search | Role::Ingest),
            Role::Search => callee == Role::Ingest,
            Role::Ingest | Role::Tasks => false,
        })
    }

    /// The name that its traces go under.
    pub(super) fn name(&self) -> String {
        let roles = self.roles.iter().filter(|_| self.is_split()).map(<&str>::from);
        ["scrubjay"].into_iter().chain(roles).join("-")
    }

    fn is_split(&self) -> bool {
        self.roles.len() < Role::value_variants().len()
    }

    fn check_loopback(&self, args: &Args) -> Result<()> {
        for address in self.listeners.iter().map(|listener| listener.address).chain([args.listen]) {
            ensure!(
                address.ip().is_loopback(),
                invalid(format!("--no-auth needs a loopback address, and {address} is not one")),
            );
        }
        Ok(())
    }

    /// Processes that are to work together must share what one alone can make up for itself.
    fn check_split(&self, args: &Args, lacks_secret: bool) -> Result<()> {
        let BackEnds { database_url, bus_url, .. } = &args.back_ends;
        let shared = [
            (INTERNAL_KEY, !self.takes_internal_calls),
            ("SCRUBJAY_SECRET", lacks_secret),
            ("--database-url (PostgreSQL)", self.needs_database() && database_url.is_none()),
            ("--bus-url (RabbitMQ)", self.needs_bus() && bus_url.is_none()),
        ];
        let shared =
            shared.into_iter().filter(|&(_, lacks)| lacks).map(|(name, _)| name.to_owned());
        let unlocated =
            |&&role: &&Role| self.calls(role) && !self.runs(role) && args.peers.of(role).is_empty();
        let peers = Role::value_variants().iter().filter(unlocated);
        let missing = shared.chain(peers.map(|role| format!("--{role}-url"))).join(", ");
        let roles = self.roles.iter().join(",");
        ensure!(missing.is_empty(), invalid(format!("--role {roles} also needs {missing}")));
        Ok(())
    }
}

fn check_schemes(back_ends: &BackEnds) -> Result<()> {
    let BackEnds { database_url, migration_url, bus_url, index_url, .. } = back_ends;
    for (flag, url, schemes) in [
        ("--database-url", database_url, ["postgres", "postgresql"]),
        ("--migration-url", migration_url, ["postgres", "postgresql"]),
        ("--bus-url", bus_url, ["amqp", "amqps"]),
        ("--index-url", index_url, ["http", "https"]),
    ] {
        let Some(url) = url else { continue };
        ensure!(
            url.split_once("://").is_some_and(|(scheme, _)| schemes.contains(&scheme)),
            invalid(format!("{flag} must begin with {}://", schemes.join(":// or "))),
        );
    }
    ensure!(
        database_url.is_some() || migration_url.is_none(),
        invalid("--migration-url also needs --database-url"),
    );
    Ok(())
}
