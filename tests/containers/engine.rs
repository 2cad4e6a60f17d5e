use probe_sandbox::{Config, Engine, Error};

use crate::podman::Podman;
use crate::support::engine;

fn addresses(engine: Option<&str>, variables: &[(&str, &str)]) -> Vec<String> {
    let config = Config { engine: engine.map(str::to_owned), ..Config::default() };
    config.addresses(|name| variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value.to_string()))
}

#[test]
fn the_setting_goes_before_the_variables_and_those_before_the_usual_sockets() {
    let named = [("CONTAINER_HOST", "unix:///b"), ("DOCKER_HOST", "unix:///a"), ("HOME", "/home/me")];
    assert_eq!(addresses(Some("unix:///set"), &named), ["unix:///set"]);
    assert!(addresses(Some("none"), &named).is_empty());
    assert_eq!(addresses(None, &named), ["unix:///a", "unix:///b"]);
    assert_eq!(
        addresses(None, &[("DOCKER_HOST", "")]),
        ["unix:///var/run/docker.sock", "unix:///run/podman/podman.sock"]
    );

    let usual = addresses(None, &[("HOME", "/home/me/"), ("XDG_RUNTIME_DIR", "/run/user/7")]);
    for socket in ["/home/me/.docker/run/docker.sock", "/run/user/7/docker.sock", "/run/user/7/podman/podman.sock"] {
        assert!(usual.contains(&format!("unix://{socket}")), "{usual:?}");
    }
}

#[test]
fn settings_have_defaults_and_refuse_unknown_keys() {
    let config: Config = toml::from_str("cpus = 2").unwrap();
    assert_eq!(config, Config { engine: None, memory_mb: 4096, processes: 512, cpus: Some(2.0) });
    assert_eq!(toml::from_str::<Config>(&toml::to_string(&config).unwrap()).unwrap(), config);
    assert!(toml::from_str::<Config>("memory = 1").unwrap_err().to_string().contains("memory_mb"));
}

#[test]
fn unusable_settings_are_named() {
    for setting in ["memory_mb = 0", "processes = 0", "cpus = 0", "cpus = nan", "engine = 'podman'"] {
        let problem = toml::from_str::<Config>(setting).unwrap().validate().unwrap_err().to_string();
        assert!(problem.contains(setting.split(' ').next().unwrap()), "{problem}");
    }
}

#[test]
fn a_missing_engine_says_where_it_looked_and_how_to_get_one() {
    let connect = |engine: &str| match Engine::connect(&Config { engine: Some(engine.into()), ..Config::default() }) {
        Err(Error::NoEngine(advice)) => advice,
        other => panic!("{other:?}"),
    };
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("engine.sock");
    let address = format!("unix://{}", socket.display());
    let advice = connect(&address);
    assert!(advice.contains(&address) && advice.contains("Install and start Docker or Podman"), "{advice}");

    std::fs::write(&socket, "").unwrap();
    assert!(connect(&address).contains("refused"), "{}", connect(&address));
    assert!(connect("none").contains("turned off"));
}

#[test]
fn an_engine_describes_itself() {
    let version = Podman::shared().podman(&["version", "--format", "{{.Client.Version}}"]);
    assert_eq!(engine().describe(), format!("Podman {version} at {}", Podman::shared().url()));
    let warnings = engine().warnings();
    assert!(warnings.iter().all(|warning| warning.contains("cannot limit")), "{warnings:?}");
}
