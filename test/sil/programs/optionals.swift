final class Room { let name: String; var lamp: Lamp?; init(_ name: String) { self.name = name } }
final class Lamp { let colour: String; init(_ colour: String) { self.colour = colour } }
struct House { let rooms: [Room]; let porch: Room? }
func colour(_ room: Room?) -> String {
  guard let room, let lamp = room.lamp else { return "dark" }
  return room.name + ":" + lamp.colour
}
func pick(_ first: Room, _ second: Room, _ flag: Bool) -> Int { (flag ? first : second).name.count }
func pair(_ house: House) -> (Room?, Room?) { (house.rooms.first, house.porch ?? house.rooms.last) }
let hall = Room("hall")
hall.lamp = Lamp("red")
let house = House(rooms: [hall, Room("attic")], porch: nil)
let (first, last) = pair(house)
print(colour(first), colour(last), colour(nil), pick(hall, last!, false), house.rooms.compactMap { $0.lamp?.colour })
