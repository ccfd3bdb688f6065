//! Accepting connections, and dropping those that dawdle.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;
use tokio_io_timeout::TimeoutStream;

use super::Tls;

const MOST_CONNECTIONS: usize = 10_000;
/// For a TLS handshake and for a request's head. An idle connection is closed after this too.
const HEAD_TIME: Duration = Duration::from_secs(30);
/// Holds the longest query with every byte escaped, and a proxy's cookies.
const LARGEST_HEAD: usize = 128 << 10;
/// A client that reads nothing for this long is given up on.
pub const STALL: Duration = Duration::from_secs(120);
/// After a failure to accept, as when file descriptors have run out.
const RECOVERY: Duration = Duration::from_millis(50);

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer(IpAddr);

impl Peer {
    pub fn of(head: &Parts) -> IpAddr {
        head.extensions.get::<Self>().expect("every request comes on a connection").0
    }
}

/// Returns when told to stop and every running request has ended.
pub async fn serve(listener: TcpListener, tls: Option<Tls>, router: Router, mut stop: oneshot::Receiver<()>) {
    let (places, shutdown) = (Arc::new(Semaphore::new(MOST_CONNECTIONS)), GracefulShutdown::new());
    loop {
        let next = async { (Arc::clone(&places).acquire_owned().await, listener.accept().await) };
        let (place, accepted) = tokio::select! { next = next => next, _ = &mut stop => break };
        let Ok((stream, address)) = accepted else {
            tokio::time::sleep(RECOVERY).await;
            continue;
        };
        let peer = Peer(address.ip().to_canonical());
        let serving = connect(stream, peer, tls.clone(), router.clone(), shutdown.watcher());
        tokio::spawn(async move { drop((serving.await, place)) });
    }
    drop(listener);
    shutdown.shutdown().await;
}

async fn connect(
    stream: TcpStream,
    peer: Peer,
    tls: Option<Tls>,
    router: Router,
    watcher: Watcher,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(STALL));
    let stream = Box::pin(stream);
    match tls {
        Some(Tls(tls)) => {
            let stream = timeout(HEAD_TIME, tls.accept(stream)).await.ok()?.ok()?;
            answer(stream, peer, router, watcher).await
        }
        None => answer(stream, peer, router, watcher).await,
    }
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: Peer,
    router: Router,
    watcher: Watcher,
) -> Option<()> {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(LARGEST_HEAD);
    watcher.watch(http.serve_connection(TokioIo::new(stream), service)).await.ok()
}
