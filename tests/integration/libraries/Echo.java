import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.internal.PlatformDependent;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/** Netty, which reaches buffers and queues through Unsafe. */
public class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        context.writeAndFlush(message);
    }

    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        EventLoopGroup group = new NioEventLoopGroup(2);
        Channel server = new ServerBootstrap().group(group).channel(NioServerSocketChannel.class)
                .childHandler(new Echo()).bind(loopback, 0).sync().channel();
        try (Socket socket = new Socket(loopback, ((InetSocketAddress) server.localAddress()).getPort())) {
            socket.getOutputStream().write("hello".getBytes());
            System.out.println(new String(socket.getInputStream().readNBytes(5)));
            System.out.println("Unsafe: " + PlatformDependent.hasUnsafe());
        } finally {
            group.shutdownGracefully();
        }
    }
}
