import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.credentials import MASK, holds_secret, redact_secrets

NOISE = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("use {} for the bot", "sk-ant-" + "api03-" + NOISE),
        ("깃허브 토큰은 {}이야", "ghp_" + NOISE),
        ("here: {}", "ghp_" + "a" * 36),
        ("aws {}", "AKIA" + "ABCDEFGHIJKLMNOP"),
        ("{} is the bot's", NOISE[:24] + ".Gabcde." + NOISE),
        ("canvas gave me {}", "7412~" + NOISE),
        ("My password is {}.", "hunter2"),
        ("my wifi password is {}", "sunflower"),
        ("the password for the lab server is {}, I think", "Tr0ub4dor&3"),
        ('my passphrase is "{}"', "correct horse battery"),
        ("DB_PASSWORD={}", "opensesame"),
        ('{{"api_key": "{}"}}', "0123456789abcdef"),
        ("my PIN is {}", "4821"),
        ("My password is {}", "correct horse battery staple"),
        ("{} is my wifi password", "hunter2"),
        ("The OTP is {}", "482913"),
        ("The bike lock opens with {}", "5190"),
        ("Open the front door with {}", "5190"),
        ("The router takes {}", "Summer24*"),
        ("도어락 번호는 {}이야", "5823"),
        ("와이파이 비번은 {}", "사랑해요123"),
        ("현관 비밀번호는 {}입니다", "1234*"),
        ("와이파이 비번 {}", "cafe2024"),
        ("postgres://me:{}@db.example.org/app", "s3cret"),
        ("https://example.org/feed?authtoken={}&x=1", "0123456789abcdef"),
        ("https://calendar.example.org/ical/me/private-{}", "0123456789abcdef0123456789"),
        ("Authorization: Bearer {}", "abc123def456ghi789"),
        ("card {}", "4111 1111 1111 1111"),
        ("주민번호 {}", "900101-1234567"),
        ("{}\nafter", "-----BEGIN RSA PRIVATE " + "KEY-----\nabc\n-----END RSA PRIVATE KEY-----"),
        ("what is {} ?", NOISE),
    ],
)
def test_only_the_secret_is_masked(sentence, secret):
    assert redact_secrets(sentence.format(secret)) == sentence.format(MASK)
    assert holds_secret(sentence.format(secret)) and holds_secret(sentence.format(MASK))


@pytest.mark.parametrize(
    "text",
    [
        "My password is wrong",
        "My password is too long for that form",
        "The password is something only Ana knows",
        "비밀번호는 1Password에 보관해",
        "My password manager is 1Password",
        "The password is stored in the vault",
        "The token is valid for 30 days",
        "max_tokens = 100000000",
        "token = ${CANVAS_TOKEN}",
        "pin 3.11 in the lock file",
        "commit 4080c7e93c35689d2bb7f8fbb53e0848f670392a",
        "My Discord id is 412345678901234567 and my phone is 010-1234-5678",
        "src/components/UserProfileSettingsPanel2/index",
        "https://docs.example.org/document/d/" + NOISE,
        "sk-learn-is-a-library-for-models",
        "비밀번호는 자주 바꾸는 편이에요",
        "My birthday is 1990-01-01",
        "**Install python3** first",
        "Open a ticket with 2026 in the title",
        "open the file with cp949",
        "git show deadb33f^",
        "pinned to checkout@a81bbbf",
        "ssh root@db2prod",
        "the area is width*2*height",
        "sign in with ed25519",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact_secrets(text) == text
    assert not holds_secret(text)


@given(st.text(), st.text())
def test_a_token_is_masked_whatever_surrounds_it(before, after):
    assert NOISE not in redact_secrets(f"{before} ghp_{NOISE} {after}")
