// ANTLR analyzes a grammar, and parses generated programs with it: automata, sets of configurations and their caches.
// options: -Xmx512m
// packages: antlr4
// jars: antlr4.jar antlr4-runtime.jar antlr3-runtime.jar stringtemplate4.jar treelayout.jar
// timeout: 120
import java.util.Random;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.tool.Grammar;

public class Antlr {
    static final int PROGRAMS = 30;
    static final int FUNCTIONS = 30;

    static final String GRAMMAR = """
        grammar Small;
        unit : function* EOF ;
        function : type NAME '(' (type NAME (',' type NAME)*)? ')' block ;
        type : NAME ('<' type (',' type)* '>')? ('[' ']')* ;
        block : '{' statement* '}' ;
        statement : block
            | type NAME '=' value ';'
            | 'if' '(' value ')' block ('else' block)?
            | 'while' '(' value ')' block
            | 'return' value ';'
            | value ';' ;
        value : value '.' NAME
            | value '[' value ']'
            | value '(' (value (',' value)*)? ')'
            | ('-' | '!') value
            | value ('*' | '/') value
            | value ('+' | '-') value
            | value ('<' | '>' | '==') value
            | <assoc=right> value '?' value ':' value
            | '(' value ')'
            | NAME | NUMBER | TEXT ;
        NAME : [a-zA-Z_] [a-zA-Z_0-9]* ;
        NUMBER : [0-9]+ ('.' [0-9]+)? ;
        TEXT : '"' ~["]* '"' ;
        SPACE : [ \\n]+ -> skip ;
        """;

    static final String[] OPERATORS = {" * ", " / ", " + ", " - ", " == "};

    static String value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 9)) {
            case 0 -> "item" + random.nextInt(40);
            case 1 -> random.nextInt(1000) + ".5";
            case 2 -> "\"text " + random.nextInt(99) + "\"";
            case 3 -> "call(" + value(random, depth - 1) + ", " + value(random, depth - 1) + ")";
            case 4 -> "table[" + value(random, depth - 1) + "].field";
            case 5 -> "(" + value(random, depth - 1) + " ? " + value(random, depth - 1) + " : 0)";
            default -> value(random, depth - 1) + OPERATORS[random.nextInt(OPERATORS.length)] + value(random, depth - 1);
        };
    }

    static String block(Random random, int depth) {
        StringBuilder text = new StringBuilder("{\n");
        for (int count = 2 + random.nextInt(3); count > 0; count--) {
            text.append(switch (random.nextInt(depth == 0 ? 3 : 5)) {
                case 0 -> "Map<Key, List<Item>>[] local = " + value(random, 3) + ";";
                case 1 -> "print(" + value(random, 2) + ");";
                case 2 -> "return " + value(random, 3) + ";";
                case 3 -> "if (" + value(random, 2) + ") " + block(random, depth - 1) + " else " + block(random, depth - 1);
                default -> "while (" + value(random, 2) + ") " + block(random, depth - 1);
            }).append('\n');
        }
        return text.append('}').toString();
    }

    static String parseAll() throws Exception {
        Grammar grammar = new Grammar(GRAMMAR);
        Random random = new Random(7);
        int tokens = 0;
        int errors = 0;
        int hash = 0;
        for (int program = 0; program < PROGRAMS; program++) {
            StringBuilder source = new StringBuilder();
            for (int i = 0; i < FUNCTIONS; i++) {
                source.append("List<Item> work").append(i).append("(int first, Text[] second) ").append(block(random, 2));
            }
            var stream = new CommonTokenStream(grammar.createLexerInterpreter(CharStreams.fromString(source.toString())));
            ParserInterpreter parser = grammar.createParserInterpreter(stream);
            hash = hash * 31 + parser.parse(grammar.getRule("unit").index).toStringTree(parser).hashCode();
            tokens += stream.size();
            errors += parser.getNumberOfSyntaxErrors();
        }
        return tokens + " tokens, " + errors + " errors, hash " + hash;
    }

    public static void main(String[] args) throws Exception {
        Harness.run(args, 15, Antlr::parseAll);
    }
}
