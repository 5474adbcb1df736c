// swift-tools-version: 6.0
import PackageDescription

let package = Package(
  name: "WhittleLint",
  products: [.plugin(name: "WhittleLint", targets: ["WhittleLint"])],
  targets: [
    .plugin(
      name: "WhittleLint",
      capability: .command(
        intent: .custom(
          verb: "whittle-lint",
          description: "Find the loops that a release build leaves slow, and say why")))
  ]
)
