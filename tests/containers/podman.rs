//! A real Podman service of the tests' own, and images made without a registry.
//!
//! Its socket, settings and storage are apart from the system's. Test binaries that share a target folder share the
//! service, which ends soon after the last of them. The images stay for the next run.

#![allow(dead_code, reason = "each test binary uses a part of this module")]

use std::fs::{self, DirBuilder, File};
use std::io::{Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, thread};

const PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Builds use the host's network, so that the tests leave no bridge or firewall rule behind.
const SETTINGS: &str = r#"
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"#;

const BUSYBOX: &str = r#"
mkdir -p bin etc root tmp
chmod 1777 tmp
cp "$(command -v busybox)" bin/busybox
for name in $(busybox --list); do [ -e "bin/$name" ] || ln -s busybox "bin/$name"; done
echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
echo 'root:x:0:' >etc/group
"#;

const DEBIAN: &str = r#"
. /etc/os-release
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" 'Component: main' |
    head -n 1)
case $mirror in
    '') echo "apt has no source for $VERSION_CODENAME" >&2; exit 1 ;;
    mirror+file:*) list=${mirror#mirror+file:}; mirror=$(grep -v '^#' "${list%/}" | head -n 1 | cut -f 1) ;;
esac
# This value of `container` keeps debootstrap from making device files, which only root may do.
container=lxc debootstrap --variant=minbase --include=python3,python3-venv,python3-pip,git,ca-certificates \
    "$VERSION_CODENAME" "$PWD" "$mirror"
rm -rf var/cache/apt/archives/*.deb usr/share/doc/* usr/share/locale/*

apt-config dump | grep -E '^Acquire::(https?::|Check-)' >etc/apt/apt.conf.d/90host || true
cp -rL /usr/local/share/ca-certificates usr/local/share/ || true
cp -L /etc/ssl/certs/ca-certificates.crt etc/ssl/certs/
{
    printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n'
    for key in index-url extra-index-url trusted-host; do
        python3 -m pip config list 2>/dev/null | sed -n "s/^[^.]*\.$key='\(.*\)'$/$key = \1/p" | head -n 1
    done
} >etc/pip.conf
"#;

pub struct Podman {
    /// Holds what lasts from run to run.
    home: PathBuf,
    /// Holds the sockets, whose paths may have only about a hundred bytes.
    run: PathBuf,
    /// A request that never ends, so that the service does not count as idle while this process lives.
    presence: Option<UnixStream>,
}

impl Podman {
    pub fn shared() -> &'static Podman {
        static SHARED: OnceLock<Podman> = OnceLock::new();
        SHARED.get_or_init(Podman::start)
    }

    pub fn url(&self) -> String {
        format!("unix://{}", self.socket().display())
    }

    /// Runs `podman` on the tests' storage, and returns what it printed, trimmed. A failure panics.
    pub fn podman(&self, arguments: &[&str]) -> String {
        printed_by(self.command().args(arguments))
    }

    /// The name of an image with BusyBox and nothing else.
    pub fn busybox(&self) -> String {
        self.image("busybox", BUSYBOX, &[])
    }

    /// The name of a small Debian image with Python, pip and git. Builds on it reach this system's package mirrors.
    /// Making it takes minutes the first time.
    pub fn debian(&self) -> String {
        self.image("debian", DEBIAN, &["ENV NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt"])
    }

    fn start() -> Podman {
        let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("podman");
        let run = PathBuf::from(format!("/tmp/probe-podman-{}", fingerprint(&home.to_string_lossy())));
        for folder in [&home, &run] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).unwrap();
        }
        assert_eq!(owner_of(&run), owner_of(&home), "{} belongs to another user", run.display());

        let mut podman = Podman { home, run, presence: None };
        let _lock = podman.lock("service");
        podman.presence = podman.attend().or_else(|| Some(podman.launch()));
        podman
    }

    fn launch(&self) -> UnixStream {
        fs::write(self.home.join("containers.conf"), SETTINGS).unwrap();
        let _ = fs::remove_file(self.socket());
        let log = self.home.join("service.log");
        let mut service = (self.command().args(["system", "service", "--time=60", &self.url()]))
            .stdout(Stdio::null())
            .stderr(File::create(&log).unwrap())
            // An interrupt of this test binary must not take the service from another.
            .process_group(0)
            .spawn()
            .expect("the tests need Podman, which scripts/test installs");
        let waiter = thread::spawn(move || service.wait());
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            if let Some(presence) = self.attend() {
                return presence;
            }
            let is_starting = !waiter.is_finished() && Instant::now() < deadline;
            assert!(is_starting, "Podman did not start: {}", fs::read_to_string(&log).unwrap());
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn attend(&self) -> Option<UnixStream> {
        let mut stream = UnixStream::connect(self.socket()).ok()?;
        stream.set_read_timeout(Some(Duration::from_secs(120))).ok()?;
        let only_networks = "%7B%22type%22%3A%5B%22network%22%5D%7D";
        write!(stream, "GET /events?filters={only_networks} HTTP/1.1\r\nHost: podman\r\n\r\n").ok()?;
        let mut status = [0; 12];
        stream.read_exact(&mut status).ok()?;
        status.ends_with(b"200").then_some(stream)
    }

    /// Imports the root file system that `recipe` makes in its working folder, unless that has been done before.
    fn image(&self, name: &str, recipe: &str, changes: &[&str]) -> String {
        let image = format!("localhost/probe-test-{name}:{}", fingerprint(&format!("{recipe}{changes:?}")));
        let _lock = self.lock(name);
        if self.command().args(["image", "exists", &image]).status().unwrap().success() {
            return image;
        }
        // Whatever the recipe mounts goes away with its namespace, even if it is killed.
        let (mut shell, unshare) = match owner_of(&self.home) {
            0 => (self.clean("unshare"), "--mount"),
            _ => (self.command(), "unshare"),
        };
        let in_root = format!("umask 022; rm -rf {name}; mkdir {name}; cd {name}\n{recipe}");
        let script = format!("{in_root}\ntar -cf ../{name}.tar --one-file-system .");
        printed_by(shell.args([unshare, "sh", "-ec", &script]));

        let archive = format!("{name}.tar");
        let mut import = self.command();
        import.args(["import", "--change", &format!("ENV PATH={PATH}")]);
        printed_by(import.args(changes.iter().flat_map(|change| ["--change", change])).args([&archive, &image]));
        let _ = fs::remove_file(self.home.join(archive));
        let _ = fs::remove_dir_all(self.home.join(name));
        image
    }

    fn command(&self) -> Command {
        let mut command = self.clean("podman");
        command.env("CONTAINERS_CONF", self.home.join("containers.conf"));
        command.arg("--root").arg(self.home.join("storage"));
        command.arg("--runroot").arg(self.run.join("storage"));
        command.arg("--tmpdir").arg(self.run.join("libpod"));
        command.arg("--network-config-dir").arg(self.home.join("networks"));
        command
    }

    fn clean(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        // Podman hands its own proxy variables to containers. It always has one here, for the tests to look for.
        command.env_clear().env("PATH", PATH).env("no_proxy", "localhost");
        let kept = ["HOME", "XDG_RUNTIME_DIR", "PIP_INDEX_URL", "http_proxy", "https_proxy", "no_proxy"];
        command.envs(kept.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.current_dir(&self.home).stdin(Stdio::null());
        command
    }

    fn socket(&self) -> PathBuf {
        self.run.join("podman.sock")
    }

    /// Keeps other threads and other test binaries out until it is dropped.
    fn lock(&self, name: &str) -> File {
        let file = File::create(self.home.join(format!("{name}.lock"))).unwrap();
        file.lock().unwrap();
        file
    }
}

fn printed_by(command: &mut Command) -> String {
    let output = command.output().expect("the tests need Podman, which scripts/test installs");
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{:?} failed:\n{stdout}{stderr}", command.get_args());
    stdout.trim().to_owned()
}

fn owner_of(path: &Path) -> u32 {
    fs::symlink_metadata(path).unwrap().uid()
}

/// FNV-1a, because the standard library's hash may change with the compiler while the storage stays.
fn fingerprint(text: &str) -> String {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}
