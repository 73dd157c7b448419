//! Neovim, configured by the recipe in the docs, and a rename on real Pulumi.

use crate::pulumi::on_each_pair;
use crate::support::editor::Editor;
use crate::support::{Dir, HEAD, blocks, repo, stack, thing};
use serde_json::json;

fn recipe() -> String {
    let manual = std::fs::read_to_string(repo("docs/editors.md")).unwrap();
    blocks(&manual).into_iter().find(|(info, _)| *info == "lua").unwrap().1.to_owned()
}

#[test]
fn saving_in_neovim_from_a_parent_folder_quotes_the_value() {
    let program = format!("{HEAD}outputs:\n  tags:\n    version: ${{version}}\n");
    let dir = Dir::new(&[
        ("init.lua", &recipe()),
        ("infra/Pulumi.yaml", &program),
        ("infra/Pulumi.dev.yaml", &stack("version: 1.10")),
        ("infra/other.yaml", "tags: {a: 1.10}\n"),
    ]);
    let attached =
        "lua assert(vim.wait(20000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end))";
    for file in ["Pulumi.dev.yaml", "Pulumi.yaml", "other.yaml"] {
        dir.shell(&format!("HOME=$PWD/.. nvim --headless -i NONE -u init.lua infra/{file} -c '{attached}' -c write -c quit")).ok().never_says("Error");
    }
    assert_eq!(dir.read("infra/Pulumi.dev.yaml"), stack("version: \"1.10\""));
    assert!(dir.read("infra/Pulumi.yaml").contains("version: ${versionText}"));
    assert_eq!(dir.read("infra/other.yaml"), "tags: {a: 1.10}\n");
}

const SESSION: &str = r#"
assert(vim.wait(20000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end))
local function ask(method, word, more)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(word) > 0, word)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 20000))
  return assert(answer.result, vim.inspect(answer))
end
local seen = {
  hover = ask("hover", "bucket:").contents.value,
  definitions = #ask("definition", "tier}"),
  references = #ask("references", "logs:", {context = {includeDeclaration = true}}),
  symbols = #ask("documentSymbol", "logs:"),
}
vim.api.nvim_buf_set_lines(0, -1, -1, false, {'  new: "${logs.ar'})
seen.choices = vim.tbl_map(function(item) return item.label end, ask("completion", "logs.a\\zsr$"))
vim.api.nvim_buf_set_lines(0, -2, -1, false, {})
vim.fn.search("tier}")
vim.lsp.buf.rename("size")
assert(vim.wait(20000, function() return vim.fn.search("{size}", "n") > 0 end))
vim.fn.writefile({vim.json.encode(seen)}, "seen.json")
vim.cmd("noautocmd wall")
"#;

#[test]
fn neovim_completes_explains_and_renames_across_two_stacks() {
    let body = "resources:\n  logs:\n    type: aws:s3:Bucket\n    properties:\n      bucket: logs-${tier}\noutputs:\n  id: ${logs.id}\n";
    let dir = Dir::project(body, "tier: small");
    dir.write("Pulumi.prod.yaml", stack("app:tier: large"));
    dir.write("init.lua", recipe());
    dir.write("session.lua", SESSION);
    dir.shell("HOME=$PWD/.. nvim --headless -i NONE -u init.lua Pulumi.yaml -c 'luafile session.lua' -c 'qall!'").ok().never_says("Error");
    let seen = crate::support::yaml(&dir.read("seen.json"));
    assert!(
        ["takes a string", "logs-small", "logs-large"]
            .iter()
            .all(|it| seen["hover"].as_str().unwrap().contains(it)),
        "{seen}"
    );
    assert_eq!([&seen["definitions"], &seen["references"], &seen["symbols"]], [2, 2, 2]);
    assert!(seen["choices"].as_array().unwrap().contains(&json!("arn")));
    assert_eq!(dir.read("Pulumi.yaml"), format!("{HEAD}{body}").replace("tier", "size"));
    assert_eq!(
        [dir.read("Pulumi.dev.yaml"), dir.read("Pulumi.prod.yaml")],
        [stack("size: small"), stack("app:size: large")]
    );
}

#[test]
fn pulumi_sees_no_change_after_a_key_a_secret_and_a_resource_are_renamed() {
    let body = thing("labels: {port: '${port}', pin: '${pin}'}")
        + "  child: {type: 'probe:Thing', properties: {text: '${it.id}'}, options: {parent: '${it}'}}\n"
        + "  nameless: {type: 'probe:Thing', name: ''}\n";
    on_each_pair(
        || Dir::project(&body, "port: \"1.10\""),
        |pulumi| {
            pulumi.run("config set --secret pin 48151623 -s dev").ok();
            pulumi.dir.run("fix").ok();
            pulumi.up("dev");
            let mut editor = Editor::start(&pulumi.dir);
            for (file, word, name) in [
                ("Pulumi.dev.yaml", "port:", "listen"),
                ("Pulumi.dev.yaml", "pin:", "code"),
                ("Pulumi.yaml", "it.id", "web"),
                ("Pulumi.yaml", "nameless", "third"),
            ] {
                let edit = editor.ask_at("rename", file, word, json!({"newName": name}));
                editor.save(&edit);
            }
            assert!(
                ["${listenText}", "${codeText}", "${web.id}", "third:"]
                    .iter()
                    .all(|it| pulumi.dir.read("Pulumi.yaml").contains(it))
            );
            pulumi.run("preview --expect-no-changes -s dev").ok();
        },
    );
}
