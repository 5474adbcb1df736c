struct Matrix {
  let columns: Int
  var cells: [String]
  subscript(row: Int, column: Int) -> String {
    _read { yield cells[row * columns + column] }
    _modify { yield &cells[row * columns + column] }
  }
}
class Thermostat {
  var label = "hall" {
    willSet { print("will", label, newValue) }
    didSet { print("did", oldValue) }
  }
  var grid = Matrix(columns: 2, cells: ["a", "b", "c", "d"])
}
func shout(_ text: inout String) { text += "!" }
let device = Thermostat()
shout(&device.label)
shout(&device.grid[1, 0])
device.grid[0, 1].append("?")
print(device.label, device.grid.cells, device.grid[1, 0])
