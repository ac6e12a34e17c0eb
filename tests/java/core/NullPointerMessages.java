// What a NullPointerException says was null, in a class without local variable names.
// javac: -g:none

import java.util.List;

public class NullPointerMessages {
    static class Node {
        static Node none;
        int value;
        Node next;

        void take(StringBuilder builder, String text, Object[] objects, List<String> list) {}

        void setThird() { next.next.value = 1; }
    }

    public static void main(String[] args) {
        show(() -> parameterAfterLong(0, null));
        show(() -> parameterStoredOnOnePath(null, true));
        show(() -> parameterStoredLaterInALoop(new Node()));
        show(() -> parameterReadInAHandler(null));
        show(() -> new Node().setThird());
        show(() -> Node.none.take(null, null, null, null));
        show(() -> new Node().next.value = 1);
        show(() -> nodes()[zero()].value = 1);
        show(() -> nodes()[zero() * 2].value = 1);
        show(() -> (new Node[1])[0].value = 1);
        show(() -> (zero() == 0 ? Node.none : null).value = 1);
        show(() -> ((Node) null).value = 1);
        show(() -> ((String[]) null).clone());
        show(() -> longPath(chain(6)));
    }

    static void parameterAfterLong(long unused, Node node) { node.value = 1; }

    static void parameterStoredOnOnePath(Node node, boolean store) {
        if (store) {
            node = null;
        }
        node.value = 1;
    }

    static void parameterStoredLaterInALoop(Node node) {
        while (true) {
            node.value = 1;
            node = node.next;
        }
    }

    static void parameterReadInAHandler(Node node) {
        node = null;
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            node.value = 1;
        }
    }

    static void longPath(Node node) { node.next.next.next.next.next.next.next.value = 1; }

    static Node chain(int links) {
        Node node = new Node();
        node.next = links == 0 ? null : chain(links - 1);
        return node;
    }

    static Node[] nodes() { return new Node[1]; }

    static int zero() { return 0; }

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }
}
