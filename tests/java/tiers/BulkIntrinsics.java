// Checksums, digests, ciphers and searches in strings give the same results at every length and offset, once compiled.
// options: -Xbatch
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class BulkIntrinsics {
    static final int ROUNDS = 2500;
    static final Random RANDOM = new Random(7);

    interface Round {
        long run() throws Exception;
    }

    static void check(String name, Round round) throws Exception {
        long hash = 0;
        for (int i = 0; i < ROUNDS; i++) {
            hash = hash * 31 + round.run();
        }
        System.out.println(name + " " + hash);
    }

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static long sum(Checksum checksum, ByteBuffer direct) {
        byte[] data = bytes(8 + RANDOM.nextInt(300));
        int skipped = RANDOM.nextInt(9);
        checksum.update(data, skipped, data.length - skipped);
        checksum.update(RANDOM.nextInt());
        checksum.update(direct.clear().put(data).flip().position(skipped));
        return checksum.getValue();
    }

    static long digest(MessageDigest digest) {
        byte[] data = bytes(8 + RANDOM.nextInt(400));
        int skipped = RANDOM.nextInt(9);
        digest.update(data, skipped, data.length - skipped);
        return Arrays.hashCode(digest.digest());
    }

    // In place, in two parts, of which the first ends with a block half of the time.
    static byte[] apply(Cipher cipher, byte[] input) throws Exception {
        int start = RANDOM.nextInt(5);
        int first = RANDOM.nextInt(input.length + 1) & (RANDOM.nextBoolean() ? -16 : -1);
        byte[] buffer = new byte[start + input.length + 32];
        System.arraycopy(input, 0, buffer, start, input.length);
        int done = cipher.update(buffer, start, first, buffer, start);
        done += cipher.doFinal(input, first, input.length - first, buffer, start + done);
        return Arrays.copyOfRange(buffer, start, start + done);
    }

    static long cipher(Cipher cipher) throws Exception {
        String name = cipher.getAlgorithm();
        boolean isAes = name.startsWith("AES");
        var key = new SecretKeySpec(bytes(isAes ? 16 + 8 * RANDOM.nextInt(3) : 8), isAes ? "AES" : "DES");
        byte[] iv = bytes(cipher.getBlockSize());
        // So that a counter carries, at times through all its bytes.
        Arrays.fill(iv, RANDOM.nextInt(iv.length), iv.length, (byte) -1);
        var parameters = name.contains("ECB") ? null
                : name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
        byte[] plain = bytes(RANDOM.nextInt(isAes ? 320 : 24) & (RANDOM.nextBoolean() ? -16 : -1));
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        byte[] secret = apply(cipher, plain);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        if (!Arrays.equals(plain, apply(cipher, secret))) {
            throw new AssertionError(name + " did not decrypt what it encrypted");
        }
        return Arrays.hashCode(secret);
    }

    // Mostly one letter, so that strings agree for long, and patterns nearly match.
    static String text(String letters, int length, int rarity) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = letters.charAt(RANDOM.nextInt(rarity) == 0 ? RANDOM.nextInt(letters.length()) : 0);
        }
        return new String(chars);
    }

    static long search(String letters, String patternLetters) {
        String text = text(letters, RANDOM.nextInt(90), 4);
        String pattern = text(patternLetters, 1 + RANDOM.nextInt(5), 2);
        int from = RANDOM.nextInt(40) - 3;
        int order = text(letters, RANDOM.nextInt(400), 300).compareTo(text(letters, RANDOM.nextInt(400), 300));
        return List.of(text.indexOf(pattern), text.indexOf(pattern, from), text.indexOf(pattern.charAt(0), from), order)
                .hashCode();
    }

    // Widens and narrows runs of each length, with a character that does not fit at any place or at none.
    static long recode() {
        String text = text("a\u00e9\u0161", RANDOM.nextInt(40), 25);
        int start = RANDOM.nextInt(3);
        char[] chars = new char[start + text.length() + 2];
        text.getChars(0, text.length(), chars, start);
        int bytes = Arrays.hashCode(text.getBytes(StandardCharsets.ISO_8859_1));
        String copy = new String(chars, start, text.length());
        return List.of(Arrays.hashCode(chars), copy, text + '\u0161', bytes).hashCode();
    }

    static long describe(Class<?> type) {
        return (type.getModifiers() + " " + type.getSuperclass() + " " + type.isHidden()).hashCode();
    }

    // The two differ in one place at most, which may be any.
    static long compareTwins(String letters) {
        String text = text(letters, RANDOM.nextInt(20), 2);
        char[] twin = text.toCharArray();
        int place = RANDOM.nextInt(twin.length + 3);
        if (place < twin.length) {
            twin[place] ^= 1;
        }
        return text.equals(new String(twin)) ? 1 : 0;
    }

    public static void main(String[] args) throws Exception {
        ByteBuffer direct = ByteBuffer.allocateDirect(400);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            check(checksum.getClass().getSimpleName(), () -> sum(checksum, direct));
        }
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            check(name, () -> digest(digest));
        }
        for (String name : List.of("AES/ECB/PKCS5Padding", "AES/CBC/PKCS5Padding", "AES/CTR/NoPadding",
                "AES/GCM/NoPadding", "DES/CBC/PKCS5Padding", "DES/CTR/NoPadding")) {
            Cipher cipher = Cipher.getInstance(name);
            check(name, () -> cipher(cipher));
        }
        check("Latin-1", () -> search("ab\u00e9", "ab\u00e9"));
        check("UTF-16", () -> search("\u0161a\u6101\uff61", "\u0161a\u6101"));
        check("Latin-1 in UTF-16", () -> search("a\u00e9\u0161\ue900", "a\u00e9"));
        check("recoding", BulkIntrinsics::recode);

        Runnable lambda = () -> {};
        List<Class<?>> types = List.of(Object.class, String.class, List.class, int.class, int[].class, Round.class,
                Thread.State.class, Round[].class, lambda.getClass());
        check("classes", () -> describe(types.get(RANDOM.nextInt(types.size()))));
        check("clocks", () -> System.nanoTime() - System.nanoTime() <= 0 && System.currentTimeMillis() > 1e12 ? 1 : 0);
        check("equals", () -> compareTwins("ab") + 2 * compareTwins("a\u0161"));
    }
}
