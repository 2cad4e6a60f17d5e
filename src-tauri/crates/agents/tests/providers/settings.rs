use probe_agents::{Model, Prices, Protocol, Provider, Usage};

use crate::support::*;

#[test]
fn settings_round_trip_through_toml() {
    let presets = Provider::presets();
    assert_eq!(presets.len(), 7);
    for provider in presets {
        assert_eq!(provider.check(), Ok(()));
        assert_eq!(toml::from_str::<Provider>(&toml::to_string(&provider).unwrap()).unwrap(), provider);
    }
    for model in [Model::unlisted("m"), Model { prices: Some(PRICES), ..model() }] {
        assert_eq!(model.check(), Ok(()));
        assert_eq!(toml::from_str::<Model>(&toml::to_string(&model).unwrap()).unwrap(), model);
    }
}

#[test]
fn short_settings_take_defaults_and_a_misspelt_field_is_named() {
    let short = "name = 'local'\nprotocol = 'openai-chat'\nbase_url = 'http://localhost/v1'\n";
    let provider: Provider = toml::from_str(short).unwrap();
    assert_eq!((provider.concurrency, provider.timeout_seconds, provider.key_env), (8, 600, None));
    let error = toml::from_str::<Provider>(&format!("{short}concurency = 1")).unwrap_err();
    assert_contains(error.message(), "concurency");
    let model: Model = toml::from_str("name = 'm'\nid = 'm-1'\nprices = { input = 2, output = 10 }").unwrap();
    assert_eq!((model.max_output_tokens, model.prices.unwrap().output), (16_000, 10.0));
    assert!(toml::from_str::<Prices>("input = 2").is_err());
}

#[test]
fn a_key_needs_https_outside_a_private_network() {
    let check = |host: &str, key_env: Option<&str>| {
        let provider = Provider::new("p", Protocol::OpenaiChat, &format!("http://{host}/v1"));
        Provider { key_env: key_env.map(str::to_owned), ..provider }.check()
    };
    for host in ["localhost", "127.0.0.1:1", "[::1]", "10.1.2.3", "100.64.0.9", "[fd00::1]", "gpu-box", "gpu.local"] {
        assert_eq!(check(host, Some("KEY")), Ok(()));
    }
    for host in ["models.example", "localhost.example", "192.0.2.1", "[2001:db8::1]"] {
        assert_contains(&check(host, Some("KEY")).unwrap_err(), "plain http");
        assert_eq!(check(host, None), Ok(()));
    }
}

#[test]
fn bad_settings_name_their_fault() {
    let at = |url| Provider::new("p", Protocol::OpenaiChat, url);
    let sound = || at("https://models.example/v1");
    let priced = |prices| Model { prices: Some(prices), ..model() };
    let cases = [
        (at("localhost:8080/v1").check(), "https://"),
        (at("https://models.example/v1/chat/completions").check(), "before /chat/completions"),
        (Provider { name: " ".into(), ..sound() }.check(), "name"),
        (Provider { concurrency: 0, ..sound() }.check(), "concurrency"),
        (Provider { timeout_seconds: 0, ..sound() }.check(), "timeout_seconds"),
        (Provider { key_env: Some("$KEY".into()), ..sound() }.check(), "key_env"),
        (Model { id: String::new(), ..model() }.check(), "id"),
        (Model { max_output_tokens: 0, ..model() }.check(), "max_output_tokens"),
        (Model { effort: Some(String::new()), ..model() }.check(), "effort"),
        (priced(Prices { output: f64::NAN, ..PRICES }).check(), "output"),
        (priced(Prices { cache_read: Some(-1.0), ..PRICES }).check(), "cache_read"),
        (priced(Prices { batch_factor: Some(50.0), ..PRICES }).check(), "batch_factor"),
    ];
    for (checked, words) in cases {
        assert_contains(&checked.unwrap_err(), words);
    }
}

#[test]
fn prices_by_hand() {
    let usage = Usage { input: 1, cache_read: 10, cache_write: 100, cache_write_hour: 1000, output: 3, reasoning: 4 };
    let bare = Prices { input: 2.0, output: 10.0, ..Prices::default() };
    assert_dollars(bare.cost(&usage), 0.002_292);
    assert_dollars(PRICES.cost(&usage), 0.004_324);
    assert_dollars(PRICES.batch_cost(&usage), 0.002_162);
    assert_dollars(Prices { batch_factor: Some(0.25), ..PRICES }.batch_cost(&usage), 0.001_081);
    assert_dollars(PRICES.most(1111, 7), 0.004_514);
    assert_dollars(PRICES.cost(&[usage, usage].into_iter().sum()), 0.008_648);
}
