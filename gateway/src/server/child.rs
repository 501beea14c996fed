//! A program that the gateway has started.
//!
//! On Unix its standard input is a socket, which can be hung up even while another thread is stuck writing to it. It is
//! also hung up when the gateway dies, however that happens, so a launcher can watch for it.

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use stanchion_redact::Redactor;

use crate::sync::locked;

/// How long a program has to end by itself, once it has been hung up on.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(5);

pub(crate) struct Process {
    child: Mutex<Child>,
    relay: JoinHandle<()>,
    #[cfg(unix)]
    socket: std::os::unix::net::UnixStream,
}

type Input = Box<dyn Write + Send>;

impl Process {
    /// Its standard error goes to ours, redacted, with `label` before each line.
    pub(crate) fn start(mut command: Command, label: &str, redactor: &Redactor) -> io::Result<(Self, Input)> {
        #[cfg(unix)]
        let (socket, theirs) = std::os::unix::net::UnixStream::pair()?;
        #[cfg(unix)]
        let input = Box::new(socket.try_clone()?);
        #[cfg(unix)]
        command.stdin(std::os::fd::OwnedFd::from(theirs));
        #[cfg(not(unix))]
        command.stdin(Stdio::piped());

        let mut child = command.stderr(Stdio::piped()).spawn()?;
        #[cfg(not(unix))]
        let input = Box::new(child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (errors, prefix, redactor) = (child.stderr.take(), format!("[{label}] "), redactor.clone());
        let relay =
            thread::spawn(move || errors.into_iter().for_each(|errors| relay(errors, &prefix, &redactor)));
        let process = Self {
            child: Mutex::new(child),
            relay,
            #[cfg(unix)]
            socket,
        };
        Ok((process, input))
    }

    pub(super) fn output(&self) -> Option<ChildStdout> {
        locked(&self.child).stdout.take()
    }

    /// Writes as much as fits without waiting, and says how much that was. Nobody else may be writing.
    pub(super) fn offer(&self, #[cfg_attr(not(unix), expect(unused_variables))] bytes: &[u8]) -> usize {
        #[cfg(unix)]
        if self.socket.set_nonblocking(true).is_ok() {
            let written = (&self.socket).write(bytes).unwrap_or(0);
            _ = self.socket.set_nonblocking(false);
            return written;
        }
        0
    }

    /// Ends its input without hanging up. Elsewhere, dropping the input does that.
    pub(crate) fn end_input(&self) {
        #[cfg(unix)]
        let _ = self.socket.shutdown(std::net::Shutdown::Write);
    }

    pub(crate) fn wait(&self, limit: Duration) -> Option<ExitStatus> {
        poll(limit, || locked(&self.child).try_wait().ok().flatten())
    }

    pub(crate) fn end(&self) {
        #[cfg(unix)]
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        if self.wait(GRACE).is_none() {
            let mut child = locked(&self.child);
            _ = child.kill().and_then(|()| child.wait());
        }
        // Its last words often say why it failed.
        poll(Duration::from_millis(200), || self.relay.is_finished().then_some(()));
    }
}

fn poll<T>(limit: Duration, look: impl Fn() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        match look() {
            None if began.elapsed() < limit => thread::sleep(POLL),
            found => return found,
        }
    }
}

/// Goes on reading when our own standard error is closed, or the program would block.
fn relay(mut errors: impl Read, prefix: &str, redactor: &Redactor) {
    let (mut stream, mut buffer, mut is_at_line_start) = (redactor.stream(), [0; 8192], true);
    loop {
        let (mut clean, mut shown) = (Vec::new(), String::new());
        let len = match errors.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            read => read.unwrap_or(0),
        };
        match len {
            0 => stream.finish(&mut clean),
            _ => stream.push(&buffer[..len], &mut clean),
        }
        for c in String::from_utf8_lossy(&clean).replace("\r\n", "\n").chars() {
            shown.push_str(if is_at_line_start { prefix } else { "" });
            is_at_line_start = c == '\n';
            match c.is_control() && !matches!(c, '\n' | '\t') {
                true => shown.extend(c.escape_default()),
                false => shown.push(c),
            }
        }
        if len == 0 && !is_at_line_start {
            shown.push('\n');
        }
        _ = io::stderr().write_all(shown.as_bytes());
        if len == 0 {
            return;
        }
    }
}
