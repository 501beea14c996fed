//! `init`: adds one server to the settings, and prepares what approving needs. It overwrites nothing.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::suggest::{self, list, quoted};
use super::{config_flag, servers, shell_word};
use crate::approval::Ledger;
use crate::catalog;
use crate::failure::{Failure, printable};
use crate::settings::Settings;

const DEFAULT_FILE: &str = "stanchion.toml";
const NEW_SETTINGS: &str = r#"version = 1
level = "R4"  # Reads run. Each write needs a person's approval.

[approval]
ledger = "ledger.db"
approvers = "allowed_signers"
"#;
const NEW_APPROVERS: &str =
    "# Who may approve. Each line has a name, and then an SSH public key of the type ed25519.\n";

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to call the server: letters, digits, _ and -
    name: String,
    /// Reach it over Streamable HTTP, in place of starting a command
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send this header, as in 'Authorization: Bearer ${TOKEN}'. The gateway fills in the variable
    #[arg(long = "header", value_name = "NAME: VALUE", requires = "url")]
    headers: Vec<String>,
    /// Hand this environment variable to this server alone, and mask its value
    #[arg(long = "secret", value_name = "NAME", conflicts_with = "url")]
    secrets: Vec<String>,
    /// Speak this version of MCP to it, such as 2026-07-28 [default: what the server offers]
    #[arg(long, value_name = "VERSION")]
    protocol: Option<String>,
    /// The name that approvers will see, if a ledger is created
    #[arg(long, value_name = "NAME", default_value = "default")]
    environment: String,
    /// The server's command. It starts in the folder of the settings
    #[arg(last = true, required_unless_present = "url")]
    command: Vec<String>,
}

impl Args {
    pub(super) fn run(self, named: Option<PathBuf>) -> Result<(), Failure> {
        let path = named.clone().unwrap_or(DEFAULT_FILE.into());
        let existing = match (path.exists(), named) {
            (true, None) => {
                return Err(Failure::in_file(&path, "it exists; to add to it, name it with --config"));
            }
            (true, Some(_)) => Some(Settings::read(&path)?),
            (false, _) => None,
        };
        if existing
            .as_ref()
            .map(Settings::gateway)
            .transpose()?
            .is_some_and(|it| it.servers().any(|it| it == self.name))
        {
            return Err(Failure::in_file(&path, format!("it has a server {} already", self.name)));
        }
        let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
        fs::create_dir_all(&folder).map_err(|cause| Failure::in_file(&folder, cause))?;
        let mut added = self.table(&folder)?;

        // Alone, so that the other servers' secrets need not be set.
        let alone = Settings::parse(&path, added.clone())?;
        let tools = servers(&alone, &alone.gateway()?)?.tools(&self.name).map_err(Failure::error)?;
        added +=
            "\n# To turn a tool on, replace \"off\". A suggestion is only what the server says of itself.\n";
        added += &format!("[servers.{}.tools]\n", self.name);
        added.extend(tools.iter().map(|(name, definition)| suggest::line(name, definition)));

        let start = existing.as_ref().map_or(NEW_SETTINGS, Settings::text);
        let settings = Settings::parse(&path, format!("{start}{added}"))?;
        self.prepare_approvals(&settings)?;
        append(&path, start, if existing.is_some() { &added } else { settings.text() })?;
        let steps = next_steps(&settings, &self.name, tools.len())?;
        Ok(io::stdout().write_all(printable(&steps).as_bytes())?)
    }

    fn table(&self, folder: &Path) -> Result<String, Failure> {
        if self.name.is_empty() || !self.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err(Failure::error("a server's name has only letters, digits, _ and -"));
        }
        let mut table = format!("\n[servers.{}]\n", self.name);
        match &self.url {
            Some(url) => table += &format!("url = {}\n", quoted(url)),
            None => table += &format!("command = {}\n", list(&self.command_from(folder))),
        }
        table.extend(self.protocol.iter().map(|version| format!("protocol = {}\n", quoted(version))));
        if !self.secrets.is_empty() {
            table += &format!("secrets = {}\n", list(&self.secrets));
        }
        for header in &self.headers {
            // Checked here because clap's message would quote the value.
            let (name, value) =
                header.split_once(':').ok_or_else(|| Failure::error("a --header is NAME: VALUE"))?;
            table += &format!("headers.{} = {}\n", quoted(name.trim()), quoted(value.trim()));
        }
        Ok(table)
    }

    /// The command was typed here, and will start in `folder`. So a word that is plainly a path from here is made whole.
    fn command_from(&self, folder: &Path) -> Vec<String> {
        let is_elsewhere = fs::canonicalize(folder).ok() != fs::canonicalize(".").ok();
        let whole = |word: &String| {
            let is_a_path = is_elsewhere && word.contains(['/', '.']) && Path::new(word).exists();
            let whole =
                is_a_path.then(|| std::path::absolute(word).ok()?.into_os_string().into_string().ok());
            whole.flatten().unwrap_or_else(|| word.clone())
        };
        self.command.iter().map(whole).collect()
    }

    fn prepare_approvals(&self, settings: &Settings) -> Result<(), Failure> {
        let approval = &settings.approval;
        // A database is not made in passing, and its address has one of these signs.
        let is_a_new_file = |ledger: &PathBuf| {
            !ledger.to_string_lossy().contains([':', '=']) && !settings.folder().join(ledger).exists()
        };
        if approval.ledger.as_ref().is_some_and(is_a_new_file) {
            catalog::declare(settings)?;
            Ledger::default().init(settings, &self.environment, approval.quorum.unwrap_or(1))?;
        }
        match approval.approvers.as_ref().filter(|path| !path.exists()) {
            Some(path) => fs::write(path, NEW_APPROVERS).map_err(|cause| Failure::in_file(path, cause)),
            None => Ok(()),
        }
    }
}

/// `start` is the file as it was read. Were it UTF-16, adding UTF-8 would spoil it.
fn append(path: &Path, start: &str, text: &str) -> Result<(), Failure> {
    if fs::read(path).is_ok_and(|bytes| !bytes.ends_with(start.as_bytes())) {
        return Err(Failure::in_file(path, "it is not UTF-8, or has just been changed; nothing was added"));
    }
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|cause| Failure::in_file(path, cause))
}

fn next_steps(settings: &Settings, name: &str, tools: usize) -> Result<String, Failure> {
    let (path, flag) = (settings.path().display(), config_flag(settings)?);
    let approver = match settings.approval.approvers.as_ref().filter(|_| settings.approval.ledger.is_some()) {
        Some(file) => format!("echo \"$USER $(cat ~/.ssh/id_ed25519.pub)\" >> {}", shell_word(file)),
        None => "give `ledger` and `approvers` under [approval], and run `stanchion approval init`".into(),
    };
    Ok(format!(
        "Added {name} to {path}, with its {tools} tools all off. Next:\n\
         1. Turn on the tools that the agent needs, in that file.\n\
         2. To allow writes, add an approver:\n     {approver}\n\
         3. Read the tools' definitions, and pin them:\n     stanchion mcp pin {flag}\n\
         4. In the agent's client, put this in place of the server's command:\n     stanchion mcp serve {flag}\n"
    ))
}
