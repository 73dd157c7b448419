//! Neovim, configured by the recipe in the docs.

use crate::support::{Dir, HEAD, blocks, repo, stack};

#[test]
fn saving_in_neovim_from_a_parent_folder_quotes_the_value() {
    let manual = std::fs::read_to_string(repo("docs/editors.md")).unwrap();
    let (_, recipe) = blocks(&manual).into_iter().find(|(info, _)| *info == "lua").unwrap();
    let program = format!("{HEAD}outputs:\n  tags:\n    version: ${{version}}\n");
    let dir = Dir::new(&[
        ("init.lua", recipe),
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
