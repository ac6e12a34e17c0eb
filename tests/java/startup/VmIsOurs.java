// The stock launcher falls back to HotSpot silently in some cases, which would make every other test meaningless.
public class VmIsOurs {
    public static void main(String[] args) {
        System.out.println("jkiln: " + System.getProperty("java.vm.name").contains("jkiln"));
    }
}
