// Embedded Tomcat starts on an ephemeral loopback port, and answers one request.
// packages: libtomcat10-embed-java libtomcat10-java
// jars: tomcat10-embed-core.jar tomcat10-annotations-api.jar
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.logging.LogManager;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

public class TomcatFirstReply {
    static class Greeter extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print("Hello, " + request.getParameter("name"));
        }
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", loopback.getHostAddress());
        Context context = tomcat.addContext("", new File(".").getAbsolutePath());
        Tomcat.addServlet(context, "greeter", new Greeter()).addMapping("/");
        tomcat.start();

        try (Socket socket = new Socket(loopback, connector.getLocalPort())) {
            socket.getOutputStream().write("GET /?name=world HTTP/1.0\r\n\r\n".getBytes());
            String reply = new String(socket.getInputStream().readAllBytes());
            System.out.println(reply.substring(reply.lastIndexOf('\n') + 1));
        }
        System.exit(0);
    }
}
