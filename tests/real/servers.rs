//! Servers that a test starts on loopback, and that stop when it ends.

use crate::support::{Dir, Run, repo};
use serde_json::{Value as Json, json};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const TOKEN: &str = "made-up-token";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Server {
    /// Its output goes to `NAME.log` in the folder.
    fn start(dir: &Dir, name: &str, arguments: &str) -> Self {
        let log = std::fs::File::create(dir.path(format!("{name}.log"))).unwrap();
        let mut command = dir.command(repo("target/servers/bin").join(name));
        command.args(arguments.split_whitespace()).stdout(Stdio::null()).stderr(log);
        Self(command.spawn().unwrap_or_else(|error| panic!("{name}: {error}; run .ci/tools")))
    }
}

/// Ports that were free a moment ago.
fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

fn request(url: &str, options: &[&str]) -> Run {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--fail-with-body", "--insecure", "--noproxy", "*"]);
    Run::of(curl.args(["--oauth2-bearer", TOKEN]).args(options).arg(url), b"")
}

fn wait_for(url: &str, dir: &Dir, name: &str) {
    for _ in 0..600 {
        if request(url, &[]).code == 0 {
            return;
        }
        std::thread::sleep(Duration::from_millis(300));
    }
    panic!("{name} did not start:\n{}", dir.read(&format!("{name}.log")));
}

/// A real Kubernetes API server over etcd. It has no node, so nothing that it stores ever runs,
/// and no garbage collector, so `pulumi destroy` would wait for ever.
pub struct Cluster {
    url: String,
    _servers: [Server; 2],
    dir: Dir,
}

impl Cluster {
    pub fn start() -> Self {
        let dir = Dir::new(&[("tokens.csv", &format!("{TOKEN},test,test,system:masters\n"))]);
        let openssl = repo("target/servers/bin/openssl");
        Run::of(dir.command(openssl).args(["genrsa", "-out", "key.pem", "2048"]), b"").ok();
        let [client, peer, port] = free_ports();
        let [client, peer] = [client, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let etcd = format!(
            "--data-dir etcd --listen-client-urls {client} --advertise-client-urls {client} \
             --listen-peer-urls {peer} --initial-advertise-peer-urls {peer} --initial-cluster default={peer}"
        );
        let api = format!(
            "--etcd-servers {client} --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
             --secure-port {port} --endpoint-reconciler-type none --cert-dir certificates \
             --token-auth-file tokens.csv --service-account-issuer https://127.0.0.1 \
             --service-account-key-file key.pem --service-account-signing-key-file key.pem \
             --service-cluster-ip-range 10.0.0.0/24 --watch-cache=false"
        );
        let servers =
            [Server::start(&dir, "etcd", &etcd), Server::start(&dir, "kube-apiserver", &api)];
        let url = format!("https://127.0.0.1:{port}");
        wait_for(&format!("{url}/api/v1/namespaces/default"), &dir, "kube-apiserver");
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": url, "insecure-skip-tls-verify": true}}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        });
        dir.write("kubeconfig", kubeconfig.to_string());
        Self { url, _servers: servers, dir }
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.path("kubeconfig")
    }

    /// An object in the default namespace, such as `configmaps/settings`.
    #[track_caller]
    pub fn get(&self, api: &str, object: &str) -> Json {
        request(&format!("{}/{api}/namespaces/default/{object}", self.url), &[]).ok().json()
    }
}

/// A mock of AWS's own APIs.
pub struct Moto {
    pub url: String,
    _server: Server,
    _dir: Dir,
}

impl Moto {
    pub fn start() -> Self {
        let (dir, [port]) = (Dir::new(&[]), free_ports());
        let server = Server::start(&dir, "moto_server", &format!("--host 127.0.0.1 --port {port}"));
        let url = format!("http://127.0.0.1:{port}");
        wait_for(&format!("{url}/moto-api/data.json"), &dir, "moto_server");
        Self { url, _server: server, _dir: dir }
    }
}
