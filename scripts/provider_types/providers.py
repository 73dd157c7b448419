"""The providers whose types are built in. To add one, add its line and run the script."""

from enum import Enum


class StringCoercion(Enum):
    """What a provider does with a number or a boolean at an input that takes a string."""

    # It wraps a Terraform provider, and Pulumi's bridge makes text of the value.
    CONVERTS = "Converts"
    # It hands the value to another provider or to a service, which may convert it.
    PASSES_ON = "PassesOn"
    REFUSES = "Refuses"


PROVIDERS = {
    "auth0": StringCoercion.CONVERTS,
    "aws": StringCoercion.CONVERTS,
    "aws-native": StringCoercion.PASSES_ON,
    "awsx": StringCoercion.PASSES_ON,
    "azure": StringCoercion.CONVERTS,
    "azure-native": StringCoercion.REFUSES,
    "azuread": StringCoercion.CONVERTS,
    "cloudflare": StringCoercion.CONVERTS,
    "command": StringCoercion.REFUSES,
    "datadog": StringCoercion.CONVERTS,
    "digitalocean": StringCoercion.CONVERTS,
    "docker": StringCoercion.CONVERTS,
    "docker-build": StringCoercion.REFUSES,
    "eks": StringCoercion.PASSES_ON,
    "gcp": StringCoercion.CONVERTS,
    "github": StringCoercion.CONVERTS,
    "gitlab": StringCoercion.CONVERTS,
    "hcloud": StringCoercion.CONVERTS,
    "keycloak": StringCoercion.CONVERTS,
    "kubernetes": StringCoercion.REFUSES,
    "postgresql": StringCoercion.CONVERTS,
    "pulumiservice": StringCoercion.REFUSES,
    "random": StringCoercion.CONVERTS,
    "std": StringCoercion.REFUSES,
    "synced-folder": StringCoercion.PASSES_ON,
    "tls": StringCoercion.CONVERTS,
    "vault": StringCoercion.CONVERTS,
}
