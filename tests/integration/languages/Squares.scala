object Squares extends App {
  case class Square(side: Int) { def area: Int = side * side }
  println((1 to 100).par.map(Square(_).area).sum + " on " + System.getProperty("java.vm.name"))
}
