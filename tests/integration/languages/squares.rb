require 'json'

sides = Fiber.new { JSON.parse(JSON.generate([*1..100])) }.resume
puts "#{sides.sum { |side| side * side }} on #{java.lang.System.getProperty('java.vm.name')}"
