package io.github.reliablestreams.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.CommandArgs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EncodedArgumentsTest {

    private static final int[] SIZES = {0, 1, 9, 10, 497, 512, 4095, 4096, 20_000};

    @Test
    void anyMixOfSmallAndLargeValuesIsEncodedAsLettuceDoes() {
        Random random = new Random(1);
        for (int command = 0; command < 300; command++) {
            EncodedArguments ours = new EncodedArguments();
            CommandArgs<byte[], byte[]> theirs = new CommandArgs<>(ByteArrayCodec.INSTANCE);
            for (int left = random.nextInt(12); left > 0; left--) {
                byte[] value = new byte[SIZES[random.nextInt(SIZES.length)]];
                random.nextBytes(value);
                ours.append(value);
                theirs.add(value);
            }

            assertThat(bytesOf(ours)).isEqualTo(bytesOf(theirs)).hasSize(ours.size());
            assertThat(ours.count()).isEqualTo(theirs.count());
        }
    }

    private static byte[] bytesOf(CommandArgs<byte[], byte[]> arguments) {
        ByteBuf buffer = Unpooled.buffer(16);
        arguments.encode(buffer);
        return ByteBufUtil.getBytes(buffer);
    }
}
