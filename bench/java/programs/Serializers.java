// SnakeYAML and Gson write a tree of beans and read it back: state machines, reflection and regular expressions.
// options: -Xmx512m
// packages: libyaml-snake-java libgoogle-gson-java
// jars: snakeyaml.jar gson.jar
// timeout: 120
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.yaml.snakeyaml.Yaml;

public class Serializers {
    static final int CLUSTERS = 30;
    static final int JSON_TRIPS = 6;

    public enum Restart { ALWAYS, ON_FAILURE, NEVER }

    public static final class Service {
        public String name;
        public int replicas;
        public double share;
        public boolean exposed;
        public Restart restart;
        public List<Integer> ports = new ArrayList<>();
        public Map<String, String> settings = new TreeMap<>();
    }

    public static final class Cluster {
        public String region;
        public List<Service> services = new ArrayList<>();
    }

    static Service service(Random random) {
        Service service = new Service();
        service.name = "service-" + random.nextInt(100_000);
        service.replicas = random.nextInt(20);
        service.share = random.nextInt(1000) / 8.0;
        service.exposed = random.nextBoolean();
        service.restart = Restart.values()[random.nextInt(3)];
        for (int count = random.nextInt(6); count >= 0; count--) {
            service.ports.add(1024 + random.nextInt(9000));
            service.settings.put("KEY_" + random.nextInt(50), count % 2 == 0 ? "a: \"b\"\n  c" : "/data/" + count);
        }
        return service;
    }

    static String convertAll() {
        Yaml yaml = new Yaml();
        Gson gson = new GsonBuilder().setPrettyPrinting().create();
        Random random = new Random(5);
        long length = 0;
        int hash = 0;
        for (int i = 0; i < CLUSTERS; i++) {
            Cluster cluster = new Cluster();
            cluster.region = "region " + i;
            while (cluster.services.size() < 120) {
                cluster.services.add(service(random));
            }
            String text = yaml.dumpAsMap(cluster);
            cluster = yaml.loadAs(text, Cluster.class);
            for (int trip = 0; trip < JSON_TRIPS; trip++) {
                cluster = gson.fromJson(gson.toJson(cluster), Cluster.class);
            }
            length += text.length();
            hash = hash * 31 + gson.toJsonTree(cluster).toString().hashCode();
        }
        return length + " characters, hash " + hash;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 15, Serializers::convertAll);
    }
}
