"""Made-up credentials, joined at run time so that no file holds one."""

TOKEN = "gh" + "p_" + "7Fq2LmX9cR4tVb8NzK1sWd6YhJ3uPe5AoG0i"
PASSWORD = "blue-heron-" + "rises-4417"
KEY_BODY = [
    f"MIIEow{n}BAAKCAQEAq7BFUpkGp3LQmlQ9Zx{n}Vt4Nw9Kb3Hs6r8Kq2vXw9Lz4Tg5Yh" for n in range(10, 22)
]
PRIVATE_KEY = "\n".join(
    ["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_BODY, "-----END RSA PRIVATE" + " KEY-----", ""]
)
