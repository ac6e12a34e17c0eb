data class Square(val side: Int)

fun main() {
    val sum = (1..100).map(::Square).sumBy { it.side * it.side }
    println("$sum on ${System.getProperty("java.vm.name")}")
}
