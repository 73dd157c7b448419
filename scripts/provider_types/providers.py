"""The providers whose types are built in. To add one, add its line and run the script."""

from enum import Enum


class AtStrings(Enum):
    """What a provider does with a number or a boolean at an input that takes a string."""

    # It wraps a Terraform provider, and Pulumi's bridge makes text of the value.
    CONVERTS = "Converts"
    # It hands the value to another provider or to a service, which may convert it.
    PASSES_ON = "PassesOn"
    REFUSES = "Refuses"


PROVIDERS = {
    "auth0": AtStrings.CONVERTS,
    "aws": AtStrings.CONVERTS,
    "aws-native": AtStrings.PASSES_ON,
    "awsx": AtStrings.PASSES_ON,
    "azure": AtStrings.CONVERTS,
    "azure-native": AtStrings.REFUSES,
    "azuread": AtStrings.CONVERTS,
    "cloudflare": AtStrings.CONVERTS,
    "command": AtStrings.REFUSES,
    "datadog": AtStrings.CONVERTS,
    "digitalocean": AtStrings.CONVERTS,
    "docker": AtStrings.CONVERTS,
    "docker-build": AtStrings.REFUSES,
    "eks": AtStrings.PASSES_ON,
    "gcp": AtStrings.CONVERTS,
    "github": AtStrings.CONVERTS,
    "gitlab": AtStrings.CONVERTS,
    "hcloud": AtStrings.CONVERTS,
    "keycloak": AtStrings.CONVERTS,
    "kubernetes": AtStrings.REFUSES,
    "postgresql": AtStrings.CONVERTS,
    "pulumiservice": AtStrings.REFUSES,
    "random": AtStrings.CONVERTS,
    "std": AtStrings.REFUSES,
    "synced-folder": AtStrings.PASSES_ON,
    "tls": AtStrings.CONVERTS,
    "vault": AtStrings.CONVERTS,
}
