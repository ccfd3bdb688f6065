//! History in a cluster, whose workers have no clones.

use nearmiss_testkit::{BareRepository, Edit, Nats, NatsOptions};
use serde_json::json;

use super::{Cluster, Site};
use crate::scratch::Scratch;
use crate::storage::Machine;

#[test]
#[ignore = "needs nats-server"]
fn history_answers_as_on_one_machine_within_the_rights() {
    let (scratch, nats) = (Scratch::new(), Nats::start(NatsOptions::default()));
    let machine = Machine::local(&scratch).with(nats.environment());
    machine.succeed(&["partition", "2"]);
    let mut last = String::new();
    for name in ["secret", "ant", "bee"] {
        let repository = BareRepository::create(scratch.home().join(name));
        for step in 0..4 {
            let text = format!("{name} {step}\nmoor_{name}();\n").repeat(step + 1);
            last = repository.commit("main", &[Edit::Write("a.c", &text)]);
        }
        machine.succeed(&["add", &repository.file_url(), "--history"]);
        std::fs::remove_dir_all(&repository.path).unwrap();
    }
    // Each history must move with its files.
    machine.succeed(&["partition", "3"]);
    let token = machine.succeed(&["token", "create", "guest", "--repo", "???"]);
    let cluster = Cluster { machine, nats };
    let mut workers = Vec::from(["0", "1", "2"].map(|partition| cluster.worker(&["--partition", partition])));
    let guests =
        cluster.sites(&["--require-login"]).map(|site| Site { token: token.trim().to_owned(), ..site });
    let owners = cluster.sites(&[]);
    let commit = format!("commit?repo=bee&id={last}");
    for route in [
        "search?q=type:diff+moor",
        "search?q=type:diff+moor&offset=3&limit=4",
        "search?q=type:diff+moor_atn",
        "search?q=type:diff+moor_secert",
        "search?q=type:commit+after:2020&limit=5",
        "blame?repo=ant&path=a.c",
        "log?repo=bee&path=a.c&limit=2",
        "log?repo=secret&path=a.c",
        &commit,
    ] {
        let target = format!("api/v1/{route}");
        let [alone, divided] = owners.each_ref().map(|site| site.ask(&target));
        assert_eq!((alone.0, &divided), (200, &alone), "{route}");
        let [alone, divided] = guests.each_ref().map(|site| site.ask(&target));
        assert_eq!(divided, alone, "{route}");
        assert!(!divided.1.contains("secret") || divided.0 == 404, "{route}: {}", divided.1);
    }
    let total = |site: &Site| site.json("api/v1/search?q=type:diff+moor")["total_commits"].clone();
    assert_eq!([total(&owners[1]), total(&guests[1])], [json!(12), json!(8)]);

    workers.remove(0);
    let partial = owners[1].json("api/v1/search?q=type:diff+moor");
    assert!(partial["complete"] == false && partial["total_commits"].as_u64() < Some(12), "{partial}");
}
