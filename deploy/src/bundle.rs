//! The files that a deployment is made of.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use fogcut_formats::internal::create_folder;
use fogcut_formats::write_atomically;

use crate::rewrite::{Rewrite, token};
use crate::{BrokerSettings, Flow, Layout};

/// Writes each flow, each host's broker configuration and Node-RED's settings into a folder.
/// Returns a row for each host: its name, and the paths of its flow and configuration.
pub fn write_bundle(
    folder: &Path,
    flow: &Flow,
    layout: &Layout,
    settings: &BrokerSettings,
) -> io::Result<Vec<[String; 3]>> {
    let file =
        |name: &str, text: String| write_atomically(folder.join(name), |out| out.write_all(text.as_bytes()));
    ["flows", "brokers"].iter().try_for_each(|part| create_folder(&folder.join(part)))?;
    // A bridge's configuration may hold a password.
    std::fs::set_permissions(folder.join("brokers"), PermissionsExt::from_mode(0o700))?;
    file("settings.js", settings.engine_settings(serde_json::Value::Null))?;
    let flow_file = |program: usize| format!("flows/{}.json", token(&layout.programs[program].name));
    for program in 0..layout.programs.len() {
        file(
            &flow_file(program),
            format!(
                "{:#}\n",
                Rewrite::new(flow, layout, program).with_watchers().with_links_between_tabs().finish()
            ),
        )?;
    }
    let row = |(index, host): (usize, &crate::layout::Host)| {
        let broker_file = format!("brokers/{}.conf", token(&host.name));
        file(&broker_file, settings.configuration(layout, index))
            .map(|()| [host.name.clone(), flow_file(host.program), broker_file])
    };
    layout.hosts.iter().enumerate().map(row).collect()
}
