"""What `formalrun serve` prints once the site is up."""

from portal.campaigns.models import Role
from portal.demo.load import demo_password, samples_folder


def welcome(address: str, demo: bool) -> str:
    lines = ["", f"formalrun is running at {address}/", ""]
    if demo:
        lines += [f"  Sign in as {role:<12} password {demo_password()}" for role in Role.values]
        lines += ["", f"Files to upload, good and bad: {samples_folder()}"]
    return "\n".join([*lines, "Stop it with Ctrl-C."])
