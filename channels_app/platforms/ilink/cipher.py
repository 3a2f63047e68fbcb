"""The CDN holds media under AES-128-ECB, with a key that travels in the message."""

import base64

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7


def key_in(written: str) -> bytes:
    """Base64 of the key itself, or of its hex."""
    decoded = base64.b64decode(written)
    return decoded if len(decoded) == 16 else bytes.fromhex(decoded.decode())


def encrypt(content: bytes, key: bytes) -> bytes:
    padder, cipher = PKCS7(128).padder(), Cipher(algorithms.AES(key), modes.ECB()).encryptor()
    return cipher.update(padder.update(content) + padder.finalize()) + cipher.finalize()


def decrypt(content: bytes, key: bytes) -> bytes:
    unpadder, cipher = PKCS7(128).unpadder(), Cipher(algorithms.AES(key), modes.ECB()).decryptor()
    return unpadder.update(cipher.update(content) + cipher.finalize()) + unpadder.finalize()
