//! The profiles' listeners: a port for each `--profile`, beside the main one.

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use scrubjay_core::UserId;
use scrubjay_gateway::{Caps, Gateway, Guests, Profile, Setup, SharedKey};

use super::{
    Process,
    port::Port,
    settings::{Args, Role},
};
use crate::{
    input::invalid,
    profiles::inherited,
    secrets::{configured_secret, secret_in},
};

#[derive(Clone)]
pub(super) struct Listener {
    pub(super) address: SocketAddr,
    profile: &'static Profile,
    guests: Guests,
    caps: Caps,
}

impl Listener {
    pub(super) fn all(args: &Args) -> Result<Vec<Self>> {
        let listener = |&(profile, address): &(&'static Profile, _)| {
            let key = shared_key(profile, args)?;
            let tokenless = args.tokenless_user.clone();
            ensure!(
                tokenless.is_none() || SocketAddr::ip(&address).is_loopback(),
                invalid(format!(
                    "--tokenless-user needs loopback listeners, and {address} is not one"
                )),
            );
            let caps = Caps::read(|name| inherited(name).filter(|_| profile.is_personal()))?;
            Ok(Self { address, profile, guests: Guests { key, tokenless }, caps })
        };
        args.profiles.iter().map(listener).collect()
    }
}

fn shared_key(profile: &'static Profile, args: &Args) -> Result<Option<SharedKey>> {
    let Some(rule) = &profile.key_rule else { return Ok(None) };
    let Some(key) = secret_in(rule.variable)?.or_else(|| inherited(rule.alias)) else {
        return Ok(None);
    };
    // Every client holds the key, and with the secret any of them could sign an admin's token.
    ensure!(
        configured_secret()?.as_ref() != Some(&key),
        invalid(format!("{} must differ from SCRUBJAY_SECRET", rule.variable)),
    );
    let user = if profile.is_personal() { UserId::local() } else { args.default_user.name()? };
    Ok(Some(SharedKey::new(&key, rule, user)))
}

pub(super) struct ProfilePort {
    pub(super) port: Port,
    listener: Listener,
    setup: Setup,
}

impl ProfilePort {
    pub(super) fn serve(&self, gateway: &Gateway) {
        let Self { port, listener: Listener { profile, guests, .. }, setup } = self;
        port.serve(gateway.profile_router(profile, guests.clone(), setup.clone()));
        tracing::info!(profile = profile.name, "serving on {}://{}", port.scheme, port.address);
    }
}

impl Process {
    pub(super) async fn open_profile_ports(&self) -> Result<Vec<ProfilePort>> {
        let mut ports = Vec::new();
        for listener in self.layout.listeners.iter().cloned() {
            let probes = (listener.profile.probes)(self.health.subscribe());
            let port = Port::open(listener.address, &self.args.tls, &self.health, probes).await?;
            let setup = Setup {
                port: port.address.port(),
                language_model: self.args.language_model.open()?.map(|it| it.model.name().into()),
                is_embedded: self.layout.runs(Role::Ingest)
                    && self.args.back_ends.database_url.is_none(),
                caps: listener.caps,
            };
            ports.push(ProfilePort { port, listener, setup });
        }
        Ok(ports)
    }
}
