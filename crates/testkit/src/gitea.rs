//! A real Gitea that listens on loopback and calls nothing else.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::Request;

/// Gitea will not run as root, so root's tests run it as `nobody`.
const NOBODY: u32 = 65534;

/// By default Gitea listens on every address, checks for updates and writes in `~/.ssh`.
const SETTINGS: &str = "
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[api]
MAX_RESPONSE_ITEMS = 2
[log]
LEVEL = error
";

/// Its one user, `tester`, is an administrator. Its pages hold two items. It ends when dropped.
pub struct Gitea {
    pub url: String,
    pub token: String,
    child: Child,
    _folder: TempDir,
}

impl Gitea {
    /// Starts the `gitea` that is on the PATH.
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        fs::write(home.join("app.ini"), SETTINGS.replace("{port}", &port.to_string())).unwrap();
        if home.metadata().unwrap().uid() == 0 {
            for path in [home, &home.join("app.ini")] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        run(home, "migrate");
        run(
            home,
            "admin user create --admin --username tester --random-password --email tester@example.com --must-change-password=false",
        );
        let token = run(home, "admin user generate-access-token --username tester --scopes all --raw");
        let child = command(home, "web").stdout(Stdio::null()).spawn().unwrap();
        let gitea = Self { url: format!("http://127.0.0.1:{port}"), token, child, _folder: folder };
        let is_up = (0..1200).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            ureq::get(format!("{}/api/v1/version", gitea.url)).call().is_ok()
        });
        assert!(is_up, "Gitea did not start");
        gitea
    }

    /// Calls a route below `/api/v1` as the administrator.
    pub fn api(&self, method: &str, route: &str, body: Value) -> Value {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/v1{route}", self.url))
            .header("authorization", format!("token {}", self.token))
            .header("content-type", "application/json")
            .body(body.to_string());
        let mut response =
            ureq::run(request.unwrap()).unwrap_or_else(|error| panic!("{method} {route}: {error}"));
        serde_json::from_reader(response.body_mut().as_reader()).unwrap_or_default()
    }

    /// Commits a new file to the default branch of `OWNER/NAME`.
    pub fn add_file(&self, repository: &str, path: &str, text: &str) {
        let body = serde_json::json!({"content": data_encoding::BASE64.encode(text.as_bytes())});
        self.api("POST", &format!("/repos/{repository}/contents/{path}"), body);
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn command(home: &Path, arguments: &str) -> Command {
    let owner = home.metadata().unwrap();
    let mut command = Command::new("gitea");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
    command.env("GITEA_WORK_DIR", home).current_dir(home).uid(owner.uid()).gid(owner.gid());
    command.arg("--config").arg(home.join("app.ini")).args(arguments.split(' '));
    command
}

/// Returns the last line printed.
fn run(home: &Path, arguments: &str) -> String {
    let output = command(home, arguments).output().expect("gitea is on the PATH");
    let [printed, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "gitea {arguments}: {printed}{complaint}");
    printed.lines().last().unwrap_or_default().to_owned()
}
