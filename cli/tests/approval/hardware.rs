//! A hardware key through the real `ssh-keygen`. An agent in this process plays the device.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};

use ed25519_dalek::Signer;
use sha2::{Digest, Sha256};

use super::*;

const KEY_TYPE: &[u8] = b"sk-ssh-ed25519@openssh.com";

fn secret() -> ed25519_dalek::SigningKey {
    ed25519_dalek::SigningKey::from_bytes(&[9; 32])
}

fn public() -> Vec<u8> {
    strings(&[KEY_TYPE, secret().verifying_key().as_bytes(), b"ssh:"])
}

fn string(mut input: impl Read) -> Option<Vec<u8>> {
    let mut len = [0; 4];
    input.read_exact(&mut len).ok()?;
    let mut bytes = vec![0; u32::from_be_bytes(len) as usize];
    input.read_exact(&mut bytes).ok().map(|()| bytes)
}

/// Lists its one key, and signs with these flags.
fn serve(mut client: UnixStream, flags: u8) {
    while let Some(request) = string(&client) {
        let answer = match request.split_first().unwrap() {
            (11, _) => [&[12, 0, 0, 0, 1][..], &strings(&[&public(), b""])].concat(),
            (13, mut rest) => {
                let data = string(&mut rest).and(string(&mut rest)).unwrap();
                let state = [flags, 0, 0, 0, 7];
                let raw =
                    secret().sign(&[&Sha256::digest("ssh:")[..], &state, &Sha256::digest(data)].concat());
                [vec![14], strings(&[&[&strings(&[KEY_TYPE, &raw.to_bytes()])[..], &state].concat()])]
                    .concat()
            }
            _ => vec![5],
        };
        client.write_all(&strings(&[&answer])).unwrap();
    }
}

fn list_carols_key(desk: &Desk) {
    let line = format!("sk-ssh-ed25519@openssh.com {}\n", BASE64_STANDARD.encode(public()));
    desk.write("approvers", format!("carol {line}"));
    desk.write("carol.pub", line);
    desk.write("carol", private_key_file(&public(), &[&[1], &strings(&[b"handle", b""])[..]].concat()));
    fs::set_permissions(desk.path("carol"), fs::Permissions::from_mode(0o600)).unwrap();
}

/// Lists carol's hardware key, and runs a command with her device at hand.
pub(super) fn with_device(desk: &Desk, args: &str, touched: bool) -> (i32, String, String) {
    list_carols_key(desk);
    _ = fs::remove_file(desk.path("agent"));
    let agent = UnixListener::bind(desk.path("agent")).unwrap();
    std::thread::spawn(move || agent.incoming().for_each(|client| serve(client.unwrap(), touched.into())));
    desk.output(desk.command(args).env("SSH_AUTH_SOCK", desk.path("agent")), "")
}

/// The question gets no answer, so nothing has to sign.
#[test]
fn the_owner_of_a_hardware_key_is_asked_only_if_such_keys_are_turned_on() {
    let desk = Desk::new();
    list_carols_key(&desk);
    let id = desk.propose("");
    desk.fails(&format!("approve {id} --key carol"), 1, "not turned on");
    desk.fails(&format!("approve {id} --key carol --hardware-keys"), 1, "Approve as carol?");
    desk.set("", "hardware_keys = true");
    desk.fails(&format!("approve {id} --key carol.pub"), 1, "Approve as carol?");
}

#[test]
#[ignore = "needs OpenSSH"]
fn a_hardware_key_approves_when_turned_on_and_touched() {
    for key in ["carol", "carol.pub"] {
        let desk = Desk::new();
        let id = desk.propose("");
        let approve = |touched| with_device(&desk, &format!("approve {id} --key {key} --yes"), touched);
        assert!(matches!(approve(true), (1, _, err) if err.contains("not turned on")));
        desk.set("", "hardware_keys = true");
        assert!(matches!(approve(false), (1, _, err) if err.contains("without being touched")));
        assert_eq!(approve(true).1, "ready\n");
        desk.ok(&format!("run {id} -- true"));
    }
}
