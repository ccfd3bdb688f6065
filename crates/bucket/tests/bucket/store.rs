//! A store on loopback that gives each service's documented replies.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use nearmiss_bucket::Bucket;
use nearmiss_testkit::{Request, Response, Server};
use tempfile::TempDir;

const WRITTEN: &str = "Mon, 05 Jan 2026 10:00:00 GMT";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    S3,
    Google,
    Azure,
}

pub struct Store {
    api: Api,
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub lacks_bucket: bool,
    pub ignores_conditions: bool,
    /// The statuses and error codes with which the next requests are answered.
    pub errors: Vec<(u16, &'static str)>,
    /// What another writer stores just before the next write.
    pub rival_write: Option<Vec<u8>>,
    /// Each key's generation, which is also its ETag, and its content.
    objects: BTreeMap<String, (u64, Vec<u8>)>,
    writes: u64,
}

impl Store {
    pub fn start(api: Api) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let server = Server::start(move |request| Some(shared.lock().unwrap().answer(api, request)));
        Self { api, server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// A client with credentials, so that it looks for none elsewhere.
    pub fn bucket(&self, cache: &TempDir) -> Bucket {
        let (scheme, endpoint, credentials): (_, _, &[_]) = match self.api {
            Api::S3 => ("s3", "AWS_ENDPOINT_URL", &["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]),
            Api::Google => ("gs", "GOOGLE_BASE_URL", &["GOOGLE_BEARER_TOKEN"]),
            Api::Azure => {
                ("az", "AZURE_STORAGE_ENDPOINT", &["AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT_KEY"])
            }
        };
        let variables = credentials.iter().map(|name| (*name, "test".to_owned())).chain([
            (endpoint, self.server.url()),
            ("NEARMISS_CACHE", cache.path().to_str().unwrap().to_owned()),
        ]);
        let variables = variables.map(|(name, value)| (name.to_owned(), value));
        Bucket::new(Path::new(&format!("{scheme}://code")), variables).unwrap()
    }

    /// The method and key of each request since the last call. A listing has no key.
    pub fn take_requests(&self) -> Vec<String> {
        let requests = self.server.take_requests();
        requests.iter().map(|request| format!("{} {}", request.method, key_of(request))).collect()
    }
}

impl State {
    fn answer(&mut self, api: Api, request: &Request) -> Response {
        assert!(request.header("authorization").is_some());
        let key = key_of(request);
        if let Some((status, code)) = self.errors.pop() {
            return error(status, code);
        }
        if self.lacks_bucket {
            return error(404, if api == Api::Azure { "ContainerNotFound" } else { "NoSuchBucket" });
        }
        match (&*request.method, self.objects.get(&key)) {
            ("GET", _) if key.is_empty() => self.list(api, request),
            ("GET" | "HEAD", Some((generation, bytes))) => found(api, *generation, bytes),
            ("GET", None) => error(404, if api == Api::Azure { "BlobNotFound" } else { "NoSuchKey" }),
            ("HEAD", None) => Response::new(404, ""),
            ("PUT", _) => self.put(api, &key, request),
            _ => error(405, "MethodNotAllowed"),
        }
    }

    fn put(&mut self, api: Api, key: &str, request: &Request) -> Response {
        if let Some(bytes) = self.rival_write.take() {
            self.write(key, bytes);
        }
        let generation = self.objects.get(key).map_or(0, |(generation, _)| *generation);
        let differs =
            |header, present: String| request.header(header).is_some_and(|wanted| wanted != present);
        let exists = generation > 0 && request.header("if-none-match") == Some("*");
        let has_changed = differs("if-match", format!("\"tag{generation}\""));
        match api {
            _ if self.ignores_conditions => {}
            Api::Google if differs("x-goog-if-generation-match", generation.to_string()) => {
                return error(412, "PreconditionFailed");
            }
            Api::S3 if exists || has_changed => return error(412, "PreconditionFailed"),
            Api::Azure if exists => return error(409, "BlobAlreadyExists"),
            Api::Azure if has_changed => return error(412, "ConditionNotMet"),
            _ => {}
        }
        found(api, self.write(key, request.body.clone()), b"")
    }

    fn write(&mut self, key: &str, bytes: Vec<u8>) -> u64 {
        self.writes += 1;
        let generation = 1_700_000_000 + self.writes;
        self.objects.insert(key.to_owned(), (generation, bytes));
        generation
    }

    fn list(&self, api: Api, request: &Request) -> Response {
        let [prefix, after, from] =
            ["prefix", "start-after", "startFrom"].map(|name| request.parameter(name).unwrap_or_default());
        let listed =
            self.objects.iter().filter(|(key, _)| key.starts_with(&prefix) && **key > after && **key >= from);
        let entries = listed.map(|(key, (generation, bytes))| {
            let size = bytes.len();
            match api {
                Api::Azure => format!(
                    "<Blob><Name>{key}</Name><Properties><Last-Modified>{WRITTEN}</Last-Modified>\
                     <Etag>tag{generation}</Etag><Content-Length>{size}</Content-Length>\
                     <Content-Type>application/octet-stream</Content-Type></Properties></Blob>"
                ),
                _ => format!(
                    "<Contents><Key>{key}</Key><LastModified>2026-01-05T10:00:00.000Z</LastModified>\
                     <ETag>\"tag{generation}\"</ETag><Size>{size}</Size></Contents>"
                ),
            }
        });
        let entries: String = entries.collect();
        let body = match api {
            Api::Azure => {
                format!("<EnumerationResults><Blobs>{entries}</Blobs><NextMarker/></EnumerationResults>")
            }
            _ => format!("<ListBucketResult>{entries}</ListBucketResult>"),
        };
        Response::new(200, body)
    }
}

/// Google's client escapes all punctuation in a key.
fn key_of(request: &Request) -> String {
    let key = request.url.path().trim_start_matches("/code").trim_start_matches('/');
    key.replace("%2F", "/").replace("%2E", ".")
}

fn found(api: Api, generation: u64, bytes: &[u8]) -> Response {
    let response = Response::new(200, bytes).header("etag", format!("\"tag{generation}\""));
    let response = response.header("last-modified", WRITTEN);
    if api == Api::Google { response.header("x-goog-generation", generation) } else { response }
}

/// Without a code, the reply of a web server that is no store.
fn error(status: u16, code: &str) -> Response {
    if code.is_empty() {
        return Response::new(status, "<html>Not found</html>");
    }
    Response::new(status, format!("<Error><Code>{code}</Code><Message>Refused.</Message></Error>"))
}
