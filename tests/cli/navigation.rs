//! Hover, definition, references, symbols, suggestions, and the client's capabilities.

use crate::support::editor::Editor;
use crate::support::{Dir, HEAD, stack};
use serde_json::{Value as Json, json};

const PROGRAM: &str = "config: {tier: {default: gold}}
variables:
  prefix: shop-${tier}
  ami: {fn::aws:ec2:getAmi: {owners: ['${prefix}']}}
resources:
  db:
    type: aws:rds:Instance
    properties:
      instanceClass: db.${tier}
      password: juniper
      tags: {fn::secret: {tamarind: quince}}
    options: {protect: true}
outputs:
  address: ${db.address}/${prefix}
";

fn project() -> Dir {
    let dir = Dir::project(PROGRAM, "app:tier: small");
    dir.write("Pulumi.prod.yaml", stack("tier: large"));
    dir
}

/// Such as `Pulumi.yaml:3`.
fn places(answer: &Json) -> Vec<String> {
    let place = |place: &Json| {
        let name = place["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{name}:{}", place["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    answer.as_array().unwrap().iter().map(place).collect()
}

#[test]
fn hover_gives_an_inputs_type_and_what_it_receives_and_no_secret() {
    let dir = project();
    let plain = json!({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}});
    let mut editor = Editor::with_capabilities(&dir, plain);
    let words = [
        "instanceClass",
        "password",
        "juniper",
        "tags",
        "tamarind",
        "quince",
        "owners",
        "protect",
        "address:",
        "tier}",
    ];
    let hovers = words.map(|word| {
        let contents = &editor.ask_at("hover", "Pulumi.yaml", word, Json::Null)["contents"];
        assert!(contents.is_null() || contents["kind"] == "plaintext");
        contents["value"].as_str().unwrap_or("(none)\n").to_owned()
    });
    let all = hovers.join("----\n");
    assert!(["juniper", "tamarind", "quince"].iter().all(|secret| !all.contains(secret)), "{all}");
    snapshot!("hover-inputs", all);
}

#[test]
fn a_document_in_a_variable_has_hover_and_completion_and_a_type_has_a_link() {
    let body = "variables:
  trust:
    fn::toJSON:
      Statement:
        - Effect: Allow
resources:
  role: {type: 'aws:iam:Role', properties: {assumeRolePolicy: '${trust}'}}
";
    let dir = Dir::project(body, "");
    let mut editor = Editor::start(&dir);
    let hovers = ["aws:iam", "Effect"].map(|word| {
        let answer = editor.ask_at("hover", "Pulumi.yaml", word, Json::Null);
        answer["contents"]["value"].as_str().unwrap().to_owned()
    });
    snapshot!("hover-types", hovers.join("----\n"));
    let typing = dir.read("Pulumi.yaml").replace("Allow\n", "Allow\n          Pri‸\n");
    let offered = editor.ask_at_mark("completion", "Pulumi.yaml", &typing, Json::Null).to_string();
    assert!(offered.contains("NotPrincipal") && !offered.contains("Version"), "{offered}");
}

#[test]
fn definitions_and_references_span_the_program_and_every_stack() {
    let dir = project();
    let mut editor = Editor::start(&dir);
    let mut ask = |method, file, word, more| places(&editor.ask_at(method, file, word, more));
    assert_eq!(ask("definition", "Pulumi.yaml", "db.address", Json::Null), ["Pulumi.yaml:8"]);
    assert_eq!(ask("definition", "Pulumi.yaml", "prefix}", Json::Null), ["Pulumi.yaml:5"]);
    let defining = ["Pulumi.dev.yaml:2", "Pulumi.prod.yaml:2", "Pulumi.yaml:3"];
    assert_eq!(ask("definition", "Pulumi.yaml", "tier}", Json::Null), defining);
    let reading = ["Pulumi.yaml:5", "Pulumi.yaml:11"];
    assert_eq!(
        ask("references", "Pulumi.prod.yaml", "tier", Json::Null),
        [&defining[..], &reading].concat()
    );
    let readers_only = json!({"context": {"includeDeclaration": false}});
    assert_eq!(
        ask("references", "Pulumi.yaml", "prefix", readers_only),
        ["Pulumi.yaml:6", "Pulumi.yaml:16"]
    );
}

#[test]
fn a_binding_leads_to_its_key() {
    let dir = Dir::project("outputs: {tags: {a: '${port}'}}\n", "port: \"80\"");
    dir.run("fix").ok();
    let mut editor = Editor::start(&dir);
    assert_eq!(
        places(&editor.ask_at("definition", "Pulumi.yaml", "portText}", Json::Null)),
        ["Pulumi.dev.yaml:2"]
    );
    assert!(
        places(&editor.ask_at("references", "Pulumi.dev.yaml", "port", Json::Null))
            .contains(&"Pulumi.yaml:3".to_owned())
    );
}

#[test]
fn symbols_come_in_the_form_that_the_client_takes() {
    let dir = project();
    let names = |symbols: &Json| {
        Vec::from_iter(symbols.as_array().unwrap().iter().map(|it| it["name"].clone()))
    };
    for (nests, field) in [(false, "location"), (true, "selectionRange")] {
        let wishes = json!({"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": nests}}});
        let mut editor = Editor::with_capabilities(&dir, wishes);
        let symbols = editor.ask_at("documentSymbol", "Pulumi.yaml", "name", Json::Null);
        assert_eq!(names(&symbols), ["tier", "prefix", "ami", "db", "address"]);
        assert!(symbols[0][field].is_object());
        assert_eq!(
            names(&editor.request("workspace/symbol", json!({"query": "TIE"}))),
            ["tier"; 3]
        );
    }
}

#[test]
fn a_client_gets_no_form_that_it_has_left_out() {
    let dir = Dir::project("outputs: {tags: {a: '${port}'}}\n", "port: \"80\"");
    for takes_all in [true, false] {
        let literals = takes_all.then(|| json!({"codeActionKind": {"valueSet": []}}));
        let wishes = json!({"publishDiagnostics": {"relatedInformation": takes_all}, "codeAction": {"codeActionLiteralSupport": literals}});
        let mut editor = Editor::with_capabilities(&dir, json!({"textDocument": wishes}));
        assert_eq!(
            editor.ask_at("codeAction", "Pulumi.yaml", "port", Json::Null).is_array(),
            takes_all
        );
        assert_eq!(editor.codes("Pulumi.yaml"), ["retyped-reference"]);
        assert_eq!(
            editor.diagnostics[&editor.uri("Pulumi.yaml")][0]["relatedInformation"].is_array(),
            takes_all
        );
    }
}

#[test]
fn every_suggestion_is_a_quick_fix() {
    let program = "pyamlfix: {strict: true}
config: {region: {default: north}}
variables:
  sizes: {small: 1}
  zones: {fn::aws:getAvailabilityZones: {state: available}}
resources:
  net: {type: 'pulumi:pulumi:StackReference', properties: {name: organization/net/dev}}
  logs: {type: 'aws:s3:Bucket', properties: {forceDestroy: true}, options: {dependsOn: ['${net}']}}
  files:
    type: azure-native:storage:StorageAccount
    properties: {accessTier: 'Premium', kind: a, resourceGroupName: b, sku: {name: c}}
outputs:
  all: ['${region}', '${sizes.small}', '${logs.bucketDomainName}', '${net.outputs.vpcId}', '${db.hostname}', '${zones.names}']
  json: {fn::toJSON: '${replicas}'}
";
    for (file, right, wrong) in [
        ("Pulumi.yaml", "strict", "strcit"),
        ("Pulumi.yaml", "default", "defualt"),
        ("Pulumi.yaml", "region}", "regoin}"),
        ("Pulumi.yaml", "small}'", "smal}'"),
        ("Pulumi.yaml", "bucketDomainName", "bucketDomainNme"),
        ("Pulumi.yaml", "vpcId", "vpcID"),
        ("Pulumi.yaml", "aws:s3:Bucket", "aws:s3:Buckte"),
        ("Pulumi.yaml", "forceDestroy", "forceDestory"),
        ("Pulumi.yaml", "dependsOn", "dependOn"),
        ("Pulumi.yaml", "net}", "nte}"),
        ("Pulumi.yaml", "Premium", "Premum"),
        ("Pulumi.yaml", "fn::toJSON", "fn::toJSNO"),
        ("Pulumi.yaml", "outputs:", "output:"),
        ("Pulumi.dev.yaml", "hostname", "hostnmae"),
        ("Pulumi.dev.yaml", "replicas", "replcias"),
        ("Pulumi.dev.yaml", "aws:profile", "aws:profiel"),
    ] {
        let dir = Dir::project(program, "db: {hostname: h}\nreplicas: a\naws:profile: p");
        dir.write("Pulumi.prod.yaml", dir.read("Pulumi.dev.yaml"));
        dir.write("net/Pulumi.yaml", "name: net\nruntime: yaml\noutputs: {vpcId: v}\n");
        let sound = dir.read(file);
        dir.write(file, sound.replacen(right, wrong, 1));
        dir.run("check").says("did you mean");
        let mut editor = Editor::start(&dir);
        let actions =
            editor.ask_at("codeAction", file, wrong, json!({"context": {"only": ["quickfix"]}}));
        assert!(
            actions[0]["title"].as_str().is_some_and(|title| title.starts_with("Write")),
            "{wrong}: {actions}"
        );
        editor.save(&actions[0]["edit"]);
        assert_eq!(dir.read(file).replace('"', "'"), sound, "{wrong}");
    }
}

#[test]
fn a_misspelt_setting_is_a_quick_fix_in_the_settings_file_of_many_projects() {
    let (name, program) = (".pyamlfix.yaml", format!("{HEAD}variables: {{idle: a}}\n"));
    let dir = Dir::new(&[("app/Pulumi.yaml", &program), (name, "ignroe: [unused-varaible]\n")]);
    let mut editor = Editor::start(&dir);
    editor.open("app/Pulumi.yaml", &program);
    for wrong in ["ignroe", "unused-varaible"] {
        let actions = editor.ask_at("codeAction", name, wrong, Json::Null);
        assert_eq!(editor.codes(name), ["invalid-file"]);
        editor.save(&actions[0]["edit"]);
    }
    assert_eq!(dir.read(name), "ignore: [unused-variable]\n");
    for (settings, found) in [("ignore: [unused-variable]\n", 0), ("ignore: []\n", 1)] {
        editor.open(name, settings);
        assert_eq!([editor.codes(name).len(), editor.codes("app/Pulumi.yaml").len()], [0, found]);
    }
}

#[test]
fn a_client_that_can_watch_files_is_asked_to_and_its_news_renews_the_diagnostics() {
    let dir = Dir::project("outputs: {tags: {a: '${port}'}}\n", "port: http");
    let wishes = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::with_capabilities(&dir, wishes);
    editor.open("Pulumi.yaml", &dir.read("Pulumi.yaml"));
    assert!(editor.codes("Pulumi.yaml").is_empty());
    assert_eq!(editor.registered, ["workspace/didChangeWatchedFiles"]);
    dir.write("Pulumi.dev.yaml", stack("port: \"80\""));
    let changes = json!([{"uri": editor.uri("Pulumi.dev.yaml"), "type": 2}]);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(editor.codes("Pulumi.yaml"), ["retyped-reference"]);

    let mut other = Editor::start(&dir);
    assert!(other.codes("Pulumi.yaml").is_empty() && other.registered.is_empty());
}

#[test]
fn kinds_are_those_that_every_client_takes() {
    const LAST_OF_THE_FIRST_VERSION: u64 = 18;
    let dir = project();
    let mut editor = Editor::start(&dir);
    for (method, word) in
        [("documentSymbol", "name"), ("completion", "prefix}"), ("completion", "true")]
    {
        let answer = editor.ask_at(method, "Pulumi.yaml", word, Json::Null);
        let kinds = answer.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap());
        assert!(kinds.max().unwrap() <= LAST_OF_THE_FIRST_VERSION, "{answer}");
    }
}
