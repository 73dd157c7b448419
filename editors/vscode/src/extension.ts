// Starts the pyamlfix language server, and applies its safe fixes on save.

import * as vscode from "vscode";
import { DocumentFormattingRequest, LanguageClient } from "vscode-languageclient/node";

const FILES = [{ scheme: "file", pattern: "**/{Pulumi*,Main,.pyamlfix}.{yaml,yml,json}" }];

let client: LanguageClient | undefined;

async function safeFixes(server: LanguageClient, document: vscode.TextDocument): Promise<vscode.TextEdit[]> {
  const edits = await server.sendRequest(DocumentFormattingRequest.type, {
    textDocument: server.code2ProtocolConverter.asTextDocumentIdentifier(document),
    options: { tabSize: 2, insertSpaces: true },
  });
  return (await server.protocol2CodeConverter.asTextEdits(edits)) ?? [];
}

function wantsFixes({ document, reason }: vscode.TextDocumentWillSaveEvent): boolean {
  // A delayed save comes while the user is typing, when `1.10` may be about to become `1.105`.
  return (
    reason !== vscode.TextDocumentSaveReason.AfterDelay &&
    vscode.languages.match(FILES, document) > 0 &&
    vscode.workspace.getConfiguration("pyamlfix", document).get("fixOnSave", true)
  );
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const command = vscode.workspace.getConfiguration("pyamlfix").get("path", "pyamlfix");
  const server = new LanguageClient("pyamlfix", { command, args: ["lsp"] }, { documentSelector: FILES });
  const onSave = vscode.workspace.onWillSaveTextDocument((event) => {
    if (server.isRunning() && wantsFixes(event)) {
      event.waitUntil(safeFixes(server, event.document));
    }
  });
  context.subscriptions.push(onSave);
  client = server;
  await server.start().catch(() => {
    void vscode.window.showErrorMessage(`Could not run "${command}". Install it, or set "pyamlfix.path".`);
  });
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
