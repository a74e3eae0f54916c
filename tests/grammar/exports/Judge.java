import java.nio.file.*;
import java.util.*;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.*;
import org.antlr.v4.tool.*;

/** For each NAME.g4, prints a line with 1 or 0 for each text in NAME.g4.texts (Base64, one a line). */
public class Judge {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            Tool tool = new Tool(new String[] {"-Werror"});
            Grammar grammar = tool.loadGrammar(path);
            if (tool.getNumErrors() > 0) System.exit(1);
            for (String line : Files.readAllLines(Path.of(path + ".texts"))) {
                String text = new String(Base64.getDecoder().decode(line), "UTF-8");
                Lexer lexer = grammar.createLexerInterpreter(CharStreams.fromString(text));
                ParserInterpreter parser = grammar.createParserInterpreter(new CommonTokenStream(lexer));
                parser.removeErrorListeners();
                parser.parse(grammar.getRule("start").index);
                System.out.print(parser.getNumberOfSyntaxErrors() == 0 ? 1 : 0);
            }
            System.out.println();
        }
    }
}
