//! Who a host is to the broker that it sends to, and what it may do there.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use fogcut_formats::brokers::BrokerSettings;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Sha256, Sha512};

/// In the path of a certificate or its key, this stands for the host's name.
const SITE_MARK: &str = "{site}";
/// No site can have this name, since a dot in a site's is written as `%2E`.
pub(super) const CONTROLLER: &str = "fogcut.controller";
/// What `mosquitto_passwd` uses.
const ROUNDS: u32 = 101;
const SALT_BYTES: usize = 12;

/// How a receiving broker tells its senders apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identity<'a> {
    /// Each has a login, with a password that is made from this secret.
    Login(&'a str),
    /// Each has a certificate in its own name.
    Certificate,
    /// It cannot.
    Shared,
}

impl<'a> Identity<'a> {
    pub fn of(settings: &'a BrokerSettings) -> Self {
        let checks_passwords = settings.listener.as_ref().is_none_or(|open| open.password_file.is_some());
        let has_own_certificate = settings.cert_file.as_ref().is_some_and(|path| path.contains(SITE_MARK));
        match (&settings.username, &settings.password) {
            (None, Some(secret)) if checks_passwords => Self::Login(secret),
            _ if has_own_certificate && !checks_passwords => Self::Certificate,
            _ => Self::Shared,
        }
    }

    /// Mosquitto's access list. It denies all that is not granted, and nobody is granted a site's data.
    pub fn access_list(self) -> String {
        if self == Self::Shared {
            return "pattern write fogcut/in/#\n".into();
        }
        format!(
            "pattern write fogcut/in/%u/#
pattern write fogcut/site/%u/status
pattern write fogcut/site/%u/meter
pattern read fogcut/site/%u/plan
pattern read fogcut/settings

user {CONTROLLER}
topic read fogcut/site/#
topic write fogcut/site/+/plan
topic readwrite fogcut/settings
topic readwrite fogcut/controller/+
"
        )
    }
}

/// What one user shows a broker.
pub struct Login {
    /// The name to log in with.
    pub username: Option<String>,
    /// Its password.
    pub password: Option<String>,
    /// The path of its certificate.
    pub cert_file: Option<String>,
    /// The path of that one's key.
    pub key_file: Option<String>,
}

impl Login {
    pub(crate) fn of(settings: &BrokerSettings, user: &str) -> Self {
        let (username, password) = match Identity::of(settings) {
            Identity::Login(secret) => (Some(user.to_owned()), Some(password(secret, user))),
            Identity::Certificate | Identity::Shared => {
                (settings.username.clone(), settings.password.clone())
            }
        };
        let own = |path: &Option<String>| path.as_ref().map(|path| path.replace(SITE_MARK, user));
        Self { username, password, cert_file: own(&settings.cert_file), key_file: own(&settings.key_file) }
    }

    /// That of `fogcut watch`, which alone may publish plans.
    pub fn of_controller(settings: &BrokerSettings) -> Self {
        Self::of(settings, CONTROLLER)
    }
}

fn derived(secret: &str, purpose: &str, user: &str) -> Vec<u8> {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("a key may have any length");
    mac.update(format!("fogcut {purpose} {user}").as_bytes());
    mac.finalize().into_bytes().to_vec()
}

/// A host's password. It is the same in every bundle, and does not give away another host's.
fn password(secret: &str, user: &str) -> String {
    URL_SAFE_NO_PAD.encode(derived(secret, "password", user))
}

/// Mosquitto's password file for those users.
pub(crate) fn password_file(secret: &str, users: impl Iterator<Item = String>) -> String {
    let line = |user: String| {
        let salt = &derived(secret, "salt", &user)[..SALT_BYTES];
        let hash = pbkdf2::pbkdf2_hmac_array::<Sha512, 64>(password(secret, &user).as_bytes(), salt, ROUNDS);
        format!("{user}:$7${ROUNDS}${}${}\n", STANDARD.encode(salt), STANDARD.encode(hash))
    };
    users.map(line).collect()
}
