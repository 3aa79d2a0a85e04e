import json

import pytest

from learning.base.preferences import config_path


def store(data):
    config_path().parent.mkdir(exist_ok=True)
    config_path().write_bytes(data)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_change_keeps_the_files_form_and_the_keys_of_later_versions(afterword, project, encoding):
    store('{\r\n"later": {"who": "María"},\r\n"model": "m"}'.encode(encoding))
    assert afterword("config", "team-push", "on").code == 0
    text = config_path().read_bytes().decode(encoding)
    assert json.loads(text) == {"later": {"who": "María"}, "model": "m", "team-push": True}
    assert text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"model": }', "Invalid JSON"),
        (b"[" * 100_000, "Invalid JSON"),
        (b"[]", "should be an object"),
        (b'{"team-push": "no"}', "should look like false"),
        (b'{"team-repo": "~/a"}', "should look like []"),
    ],
    ids=range(5),
)
def test_bad_settings_name_the_file_and_the_cause(afterword, project, data, cause):
    store(data)
    refused = afterword("config")
    assert refused.code == 1 and "settings.json" in refused.err and cause in refused.err
