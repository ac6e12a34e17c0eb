// Intrinsics that work on many bytes at once, at every length around their batches and at odd offsets.
// options: -Xbatch

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class WideIntrinsics {
    static final Random RANDOM = new Random(19);

    interface Work {
        long on(byte[] bytes) throws GeneralSecurityException;
    }

    static long digest(byte[] bytes) {
        long sum = bytes.length;
        for (byte value : bytes) {
            sum = sum * 1_000_003 + value;
        }
        return sum;
    }

    static long base64(byte[] bytes) {
        byte[] text = Base64.getEncoder().encode(bytes);
        byte[] forUrls = Base64.getUrlEncoder().withoutPadding().encode(bytes);
        long sum = digest(text) + digest(forUrls) + digest(Base64.getDecoder().decode(text))
                + digest(Base64.getUrlDecoder().decode(forUrls))
                + digest(Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(bytes)));
        if (text.length > 0) {
            text[RANDOM.nextInt(text.length)] = (byte) RANDOM.nextInt();
        }
        try {
            return sum + digest(Base64.getDecoder().decode(text));
        } catch (IllegalArgumentException e) {
            return sum + 1;
        }
    }

    static long hashes(byte[] bytes) {
        int[] ints = new int[bytes.length];
        char[] chars = new char[bytes.length];
        short[] shorts = new short[bytes.length];
        for (int index = 0; index < bytes.length; index++) {
            ints[index] = bytes[index] * 0x9e3779b1;
            chars[index] = (char) ints[index];
            shorts[index] = (short) ints[index];
        }
        return 3L * Arrays.hashCode(bytes) + 5L * Arrays.hashCode(ints) + 7L * Arrays.hashCode(chars)
                + 11L * Arrays.hashCode(shorts) + 13L * new String(chars).hashCode() + latin1(bytes).hashCode();
    }

    static String latin1(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    static long comparisons(byte[] bytes) {
        String narrow = latin1(bytes);
        int at = RANDOM.nextInt(bytes.length + 1);
        String wide = narrow.substring(0, at) + (char) (0x100 + RANDOM.nextInt(0xd000)) + narrow.substring(at);
        String other = narrow.substring(0, at) + (char) RANDOM.nextInt(256) + '\u20ac';
        return 3L * narrow.compareTo(wide) + 5L * wide.compareTo(narrow) + 7L * narrow.compareTo(other)
                + other.compareTo(narrow);
    }

    static long checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        int split = bytes.length % 11 % (bytes.length + 1);
        checksum.update(bytes, 0, split);
        checksum.update(bytes, split, bytes.length - split);
        return checksum.getValue();
    }

    static long cipher(String mode, byte[] bytes) throws GeneralSecurityException {
        byte[] key = new byte[16 + 8 * (bytes.length % 3)];
        byte[] start = new byte[16];
        RANDOM.nextBytes(key);
        RANDOM.nextBytes(start);
        // The counter soon carries, through up to all of its bytes.
        Arrays.fill(start, RANDOM.nextInt(16), 15, (byte) -1);
        start[15] |= 0xe0;
        var parameters = mode.contains("GCM") ? new GCMParameterSpec(128, start)
                : mode.contains("ECB") ? null : new IvParameterSpec(start);
        Cipher cipher = Cipher.getInstance(mode);
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), parameters);
        byte[] sealed = Arrays.copyOf(bytes, cipher.getOutputSize(bytes.length));
        int split = bytes.length / 7;
        int written = cipher.update(bytes, 0, split, sealed);
        cipher.doFinal(bytes, split, bytes.length - split, sealed, written);
        long sum = digest(sealed);
        cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), parameters);
        return sum * 31 + digest(Arrays.copyOf(sealed, cipher.doFinal(sealed, 0, sealed.length, sealed, 0)));
    }

    // A text of all ones makes the carries of Poly1305 run furthest.
    static long chaCha(byte[] bytes) throws GeneralSecurityException {
        byte[] key = new byte[32];
        byte[] nonce = new byte[12];
        RANDOM.nextBytes(key);
        RANDOM.nextBytes(nonce);
        Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "ChaCha20"), new IvParameterSpec(nonce));
        byte[] ones = new byte[bytes.length % 97];
        Arrays.fill(ones, (byte) -1);
        cipher.updateAAD(ones);
        int split = bytes.length / 7;
        byte[] sealed = new byte[cipher.getOutputSize(bytes.length)];
        int written = cipher.update(bytes, 0, split, sealed);
        cipher.doFinal(bytes, split, bytes.length - split, sealed, written);
        return digest(sealed);
    }

    // Each count is a constant, and the ranges overlap in both directions.
    static long shortCopies(byte[] bytes) {
        byte[] all = Arrays.copyOf(bytes, 80);
        int from = bytes.length % 40;
        int to = bytes.length / 3 % 40;
        System.arraycopy(all, from, all, to, 1);
        System.arraycopy(all, to + 1, all, from, 3);
        System.arraycopy(all, from, all, to, 7);
        System.arraycopy(all, to, all, from + 2, 8);
        System.arraycopy(all, from, all, to, 13);
        System.arraycopy(all, to + 3, all, from, 31);
        System.arraycopy(all, from, all, to, 32);
        return digest(all);
    }

    static long rounding(byte[] bytes) {
        double[] edges = {0.49999999999999994, 0.49999997f, -0.5, -0.0, 0.5, 2.5, -2.5, 8388609, 4503599627370497.0,
            2147483647.5, -2147483648.5, 1e19, -1e19, Double.NaN, Double.POSITIVE_INFINITY, -Double.MIN_VALUE};
        double[] values = new double[bytes.length];
        Arrays.setAll(values, index -> index % 2 == 0 ? edges[bytes[index] & 15] : bytes[index] / 4.0);
        long sum = 0;
        for (int index = 0; index < values.length; index++) {
            double value = values[index];
            sum += (Math.round(value) ^ index) + 3L * Math.round((float) value) + 5L * (int) value + (long) (float) value;
        }
        return sum;
    }

    static void print(String name, Work work) throws GeneralSecurityException {
        long sum = 0;
        for (int turn = 0; turn < 1200; turn++) {
            byte[] bytes = new byte[turn % 100 == 99 ? 13 * turn : turn % 20 == 19 ? 2 * turn : turn % 600];
            RANDOM.nextBytes(bytes);
            sum = sum * 31 + work.on(bytes);
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) throws GeneralSecurityException {
        print("Base64", WideIntrinsics::base64);
        print("hashes", WideIntrinsics::hashes);
        print("compareTo", WideIntrinsics::comparisons);
        print("CRC-32C", WideIntrinsics::checksum);
        print("round", WideIntrinsics::rounding);
        for (String mode : new String[] {"CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding", "ECB/PKCS5Padding"}) {
            print(mode, bytes -> cipher("AES/" + mode, bytes));
        }
        print("ChaCha20-Poly1305", WideIntrinsics::chaCha);
        print("short copies", WideIntrinsics::shortCopies);
    }
}
