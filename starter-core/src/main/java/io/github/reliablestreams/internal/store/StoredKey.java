package io.github.reliablestreams.internal.store;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** An idempotency key as it is stored: by the SHA-256 of its full name. Two are equal only if they are one object. */
public final class StoredKey {

    /** Redis keeps this many bytes, or 112 bits. Later bytes choose where. */
    static final int DIGEST_SIZE = 14;

    private final byte[] name;
    private final byte[] sha256;

    StoredKey(byte[] name) {
        this.name = name;
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256").digest(name);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Returns the whole SHA-256, which the inbox stores. */
    public byte[] sha256() {
        return sha256;
    }

    /** Returns the full name, which was the key's own Redis key in format 1. */
    byte[] name() {
        return name;
    }

    byte[] digest() {
        return Arrays.copyOf(sha256, DIGEST_SIZE);
    }

    /** Numbers the buckets through all levels: those of level n begin at 2^n. */
    int bucketIn(int level) {
        int buckets = 1 << level;
        return buckets + (ByteBuffer.wrap(sha256).getInt(16) & (buckets - 1));
    }

    int shardAmong(int shards) {
        return Integer.remainderUnsigned(ByteBuffer.wrap(sha256).getInt(20), shards);
    }
}
