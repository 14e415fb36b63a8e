// Serves a tree with BehaviorTree.CPP's Groot2Publisher on loopback, for capture-btcpp-replies.ts:
//   btcpp_publisher PORT XML
// It ticks once for each input line, and prints a line at the start and after each tick.
#include <behaviortree_cpp/bt_factory.h>
#include <behaviortree_cpp/loggers/groot2_publisher.h>

#include <iostream>
#include <string>

int main(int, char** argv) {
  BT::BehaviorTreeFactory factory;
  auto tree = factory.createTreeFromText(argv[2]);
  BT::Groot2Publisher publisher(tree, std::stoi(argv[1]), "127.0.0.1");
  std::cout << "ready" << std::endl;
  for (std::string line; std::getline(std::cin, line);) std::cout << tree.tickExactlyOnce() << std::endl;
}
